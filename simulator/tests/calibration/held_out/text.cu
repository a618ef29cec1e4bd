// Work on text: searching, counting words, checksums by table, and edit distances.
#include "../probe.cuh"

__global__ void find_pattern(const char* text, const char* pattern, int* out, int length) {
  int i = global_id(), matched = 0;
  while (matched < length && text[i + matched] == pattern[matched]) ++matched;
  if (matched == length) atomicAdd(&out[i / 4096], 1);
}

__global__ void count_words(const char* text, int* out, int n) {
  int words = 0;
  for (int i = global_id(); i < n; i += gridDim.x * blockDim.x) {
    words += __popc(__ballot_sync(~0u, text[i] != 'a' && text[i + 1] == 'a'));
  }
  if (threadIdx.x % 32 == 0) atomicAdd(out, words);
}

__global__ void crc_by_table(const unsigned* words, const unsigned* table, int* out, int count) {
  __shared__ unsigned own[256];
  own[threadIdx.x] = table[threadIdx.x];
  __syncthreads();
  unsigned crc = ~0u;
  for (int k = 0; k < count; ++k) {
    crc ^= words[global_id() * count + k];
    for (int byte = 0; byte < 4; ++byte) crc = own[crc & 255] ^ crc >> 8;
  }
  out[global_id()] = crc >> 8;
}

__global__ void edit_distance(const char* text, const char* query, int* out, int length) {
  const char* word = text + global_id() * length;
  int row[33];
  for (int j = 0; j <= length; ++j) row[j] = j;
  for (int i = 1; i <= length; ++i) {
    int diagonal = row[0];
    row[0] = i;
    for (int j = 1; j <= length; ++j) {
      int best = min(min(row[j], row[j - 1]) + 1, diagonal + (word[i - 1] != query[j - 1]));
      diagonal = row[j];
      row[j] = best;
    }
  }
  out[global_id()] = row[length];
}

int main(int argc, char** argv) {
  const int n = scale_from(argc, argv) << 23, results = n / 64;
  const char* text = upload<char>(n + 64, [](int i) { return 'a' + noise(i) % 6; });
  const unsigned* table = upload<unsigned>(256, [](int i) { return noise(i) * 251; });
  int* out = zeros<int>(results);
  find_pattern<<<n / 4 / 256, 256>>>(text, text + 1000, out, 7);
  report("find_pattern", out, results);
  count_words<<<1024, 256>>>(text, out, n);
  report("count_words", out, 1);
  crc_by_table<<<results / 256, 256>>>((const unsigned*)text, table, out, 16);
  report("crc_by_table", out, results);
  edit_distance<<<n / 256 / 128, 128>>>(text, text + 1000, out, 16);
  report("edit_distance", out, results);
}
