// C that a C++ compiler rejects, or reads otherwise.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
  float x, y, z;
} float3;
typedef struct {
  int size;
  double* cells;
} Field;
enum Colour { red, green };

static int min(int a, int b) { return a < b ? a : b; }

static void outer(int rows, int columns, double table[rows][columns], const double x[static rows]) {
  for (int i = 0; i < rows; i++)                               // map
    for (int j = 0; j < columns; j++) table[i][j] = x[i] * j;  // map
}

static void decay(Field* this) {
  for (int i = 0; i < this->size; i++) this->cells[i] *= 1.0 - 1.0 / this->size;  // map
}

int main(void) {
  register int class = 12, lowest = 99;
  _Bool is_wide = class > 3;
  enum Colour colour = 1;
  Field field = {class, calloc(class, sizeof(double))};
  float3 points[12];
  double table[class][class + 1];
  double** rows = malloc(class * sizeof *rows);
  for (int i = 0; i < class; i++) rows[i] = malloc(5 * sizeof **rows);  // no:
  for (int i = 0; i < class; i++) {                                     // reduction
    points[i].x = i + 0.3f;
    field.cells[i] = sqrt(points[i].x) + abs(points[i].x);
    lowest = min(lowest, (i - 5) * (i - 5) + 2);
  }
  decay(&field);
  outer(class, class + 1, table, field.cells);
  for (int i = 0; i < class; i++)                             // map
    for (int j = 0; j < 5; j++) rows[i][j] = table[i][j + 2];  // map
  printf("%.12f %.12f %d %d %d %zu\n", table[3][4], rows[11][4], lowest, is_wide, colour, sizeof 'a');
  return 0;
}
