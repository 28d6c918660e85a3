// One row of max(a * b, 0). IREE calls it once for each row, and may do so on several threads.
// It is linked into IREE's binary, so it can use no C library.
#include <stddef.h>

void dense_row(const float *a, size_t a_offset, const float *b, size_t b_offset, float *c,
               size_t c_offset, size_t row, size_t n, size_t k) {
  const float *left = a + a_offset + row * k, *right = b + b_offset;
  float *result = c + c_offset + row * n;
  for (size_t j = 0; j < n; j++) {
    float sum = 0;
    for (size_t i = 0; i < k; i++) sum += left[i] * right[i * n + j];
    result[j] = sum > 0 ? sum : 0;
  }
}
