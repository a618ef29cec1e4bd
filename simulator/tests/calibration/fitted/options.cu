// Black-Scholes prices: with the maths library, with intrinsics, with stray doubles, and in fp64.
#include "../probe.cuh"

template <class Real>
__device__ Real call_price(Real spot, Real years) {
  const Real strike = 1, rate = 0.02f, sigma = 0.3f;
  Real spread = sigma * sqrt(years);
  Real d = (log(spot / strike) + (rate + sigma * sigma / 2) * years) / spread;
  return spot * normcdf(d) - strike * exp(-rate * years) * normcdf(d - spread);
}
__global__ void price_float(const float* spot, const float* years, float* out) {
  int i = global_id();
  out[i] = call_price<float>(spot[i], years[i]);
}
__global__ void price_double(const float* spot, const float* years, float* out) {
  int i = global_id();
  out[i] = call_price<double>(spot[i], years[i]);
}

__device__ float fast_normal(float d) { return __fdividef(1.0f, 1.0f + __expf(-1.702f * d)); }
__global__ void price_intrinsics(const float* spot, const float* years, float* out) {
  int i = global_id();
  float t = years[i], inverse = rsqrtf(0.09f * t), d = (__logf(spot[i]) + 0.065f * t) * inverse;
  out[i] = spot[i] * fast_normal(d) - __expf(-0.02f * t) * fast_normal(d - 0.09f * t * inverse);
}

__device__ float careless_normal(float d) { return 1.0 / (1.0 + exp(-1.702 * d)); }
__global__ void price_stray_doubles(const float* spot, const float* years, float* out) {
  int i = global_id();
  float t = years[i], spread = 0.3 * sqrt(t), d = (log(spot[i]) + 0.065 * t) / spread;
  out[i] = spot[i] * careless_normal(d) - exp(-0.02 * t) * careless_normal(d - spread);
}

int main(int argc, char** argv) {
  const int n = scale_from(argc, argv) * 3 << 18;
  const float* spot = upload<float>(n, [](int i) { return 0.5f + 2 * unit(i); });
  const float* years = upload<float>(n, [=](int i) { return 0.25f + 5 * unit(n + i); });
  float* out = zeros<float>(n);
  price_float<<<n / 128, 128>>>(spot, years, out);
  report("price_float", out, n);
  price_double<<<n / 128, 128>>>(spot, years, out);
  report("price_double", out, n);
  price_intrinsics<<<n / 128, 128>>>(spot, years, out);
  report("price_intrinsics", out, n);
  price_stray_doubles<<<n / 128, 128>>>(spot, years, out);
  report("price_stray_doubles", out, n);
}
