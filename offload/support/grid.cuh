namespace gpu {

// Stands in for `T array[rows][columns]` where the columns are counted only at run time.
template <typename T>
struct Grid {
  T* elements;
  long columns;

  __device__ T* operator[](long row) const { return elements + row * columns; }
};

template <typename T>
Grid<T> grid_of(T* elements, long columns) {
  return {elements, columns};
}

}  // namespace gpu
