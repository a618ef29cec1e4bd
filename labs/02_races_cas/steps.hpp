// Lab 02: the functions that you write.
// Every pointer is to device memory, n is from 0 to 2^23, and no value is NaN or infinite.
#pragma once

// Step 1. Sets *count to the number of values above zero. It starts as garbage.
void count_positive(const float* values, int n, int* count);

// Step 2. *result starts as -INFINITY. Raises it to the largest value, if there is one.
void float_max(const float* values, int n, float* result);

// Step 3. *peak_value starts as -INFINITY and *peak_index as -1. Sets them to the largest value and
// its index, if there is one; of equal values, the lowest index wins. *lock starts as 0, which
// means free, and must end as 0. Here n is at most 8,192.
void find_peak(const double* values, int n, double* peak_value, int* peak_index, int* lock);

constexpr int bin_count = 256;

// Step 4. Sets bins[b] to the number of bytes that equal b. The bins start as garbage.
void histogram(const unsigned char* bytes, int n, int* bins);
