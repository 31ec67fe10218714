// Loops that run at the machine's limits, with its widest vectors.
#include <stdint.h>

// Enough independent chains to fill two pipelines of 6 cycles, and few enough for 16 registers.
enum { chains = 12 };

#define LOOPS(name, bytes, attributes)                                         \
  typedef float name##_vector __attribute__((vector_size(bytes)));             \
  attributes static int64_t name##_multiply(int64_t steps, float *kept) {      \
    name##_vector sums[chains], factor = (name##_vector){0} + *kept;           \
    for (int c = 0; c < chains; c++) sums[c] = factor + (float)c;              \
    for (int64_t i = 0; i < steps; i++) {                                      \
      _Pragma("GCC unroll 12")                                                 \
      for (int c = 0; c < chains; c++) sums[c] = sums[c] * factor + factor;    \
    }                                                                          \
    for (int c = 0; c < chains; c++) factor += sums[c];                        \
    for (int lane = 0; lane < bytes / 4; lane++) *kept += factor[lane];        \
    return steps * chains * 2 * (bytes / 4);                                   \
  }                                                                            \
  attributes static float name##_read(const float *data, int64_t count) {      \
    const name##_vector *v = (const name##_vector *)data;                      \
    int64_t quarter = count / (bytes / 4) / 4;                                 \
    name##_vector sum = {0};                                                   \
    for (int64_t i = 0; i < quarter; i++)                                      \
      sum += (v[i] + v[quarter + i]) + (v[2 * quarter + i] + v[3 * quarter + i]); \
    float total = 0;                                                           \
    for (int lane = 0; lane < bytes / 4; lane++) total += sum[lane];           \
    return total;                                                              \
  }

LOOPS(narrow, 16, )
#ifdef __x86_64__
LOOPS(avx2, 32, __attribute__((target("avx2,fma"))))
LOOPS(avx512, 64, __attribute__((target("avx512f"))))
#define WIDEST(loop)                                    \
  (__builtin_cpu_supports("avx512f") ? avx512_##loop    \
   : __builtin_cpu_supports("avx2")  ? avx2_##loop      \
                                     : narrow_##loop)
#else
#define WIDEST(loop) narrow_##loop
#endif

// Returns the flops done. *kept, between 0 and 1, is the factor and takes the result.
int64_t bench_multiply(int64_t steps, float *kept) { return WIDEST(multiply)(steps, kept); }

// Sums an aligned array as four streams.
float bench_read(const float *data, int64_t count) { return WIDEST(read)(data, count); }
