// Moving particles that are kept as structures, as vectors, or as an array for each field.
#include "../probe.cuh"

struct Particle {
  float x, y, z, vx, vy, vz, mass;
};

__global__ void move_structures(Particle* particles, float dt) {
  Particle& p = particles[global_id()];
  p.x += p.vx * dt;
  p.y += p.vy * dt;
  p.z += p.vz * dt;
}

__global__ void move_vectors(float4* positions, const float4* velocities, float dt) {
  float4 p = positions[global_id()], v = velocities[global_id()];
  positions[global_id()] = make_float4(p.x + v.x * dt, p.y + v.y * dt, p.z + v.z * dt, p.w);
}

__global__ void move_fields(float* fields, int n, float dt) {
  int i = global_id();
  for (int axis = 0; axis < 3; ++axis) fields[axis * n + i] += fields[(axis + 3) * n + i] * dt;
}

__global__ void set_one_field(Particle* particles, float mass) {
  particles[global_id()].mass = mass;
}

int main(int argc, char** argv) {
  const int n = scale_from(argc, argv) << 20, floats = 8 * n;
  float* data = upload<float>(floats, unit);
  move_structures<<<n / 256, 256>>>((Particle*)data, 0.5f);
  report("move_structures", data, floats);
  set_one_field<<<n / 256, 256>>>((Particle*)data, 2.0f);
  report("set_one_field", data, floats);
  data = upload<float>(floats, unit);
  move_vectors<<<n / 256, 256>>>((float4*)data, (float4*)data + n, 0.5f);
  report("move_vectors", data, floats);
  data = upload<float>(floats, unit);
  move_fields<<<n / 256, 256>>>(data, n, 0.5f);
  report("move_fields", data, floats);
}
