#include <algorithm>
#include <cmath>
#include <cstdio>
#include <vector>

struct Vec {
  double x, y;
  double square() const { return x * x + y * y; }
};
Vec operator-(const Vec& a, const Vec& b) { return {a.x - b.x, a.y - b.y}; }

struct Body {
  Vec place, speed;
  double mass;
};

constexpr double dt = 0.01;

void kick(std::vector<Body>& bodies) {
  for (std::size_t i = 0; i < bodies.size(); ++i) {  // map
    Body& self = bodies[i];
    for (std::size_t j = 0; j < bodies.size(); ++j) {  // no: each thread
      if (j == i) continue;
      const Vec d = bodies[j].place - self.place;
      const double pull = bodies[j].mass / std::pow(std::max(d.square(), 0.01), 1.5);
      self.speed.x += dt * pull * d.x;
      self.speed.y += dt * pull * d.y;
    }
  }
}

int main() {
  const int n = 70;
  std::vector<Body> bodies(n);
  for (int i = 0; i < n; ++i) bodies[i] = {{std::cos(i), i * 0.1}, {0, 0}, 1.0 + i % 3};  // map
  for (int step = 0; step < 5; ++step) {                                                  // no:
    kick(bodies);
    for (auto& body : bodies) {  // map
      body.place.x += dt * body.speed.x;
      body.place.y += dt * body.speed.y;
    }
  }
  double energy = 0, fastest = 0;
  for (const Body& body : bodies) {  // reduction
    energy += 0.5 * body.mass * body.speed.square();
    fastest = std::max(fastest, body.speed.square());
  }
  std::printf("%.8f %.8f %.8f\n", energy, fastest, bodies[3].place.x);
}
