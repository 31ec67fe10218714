#include <stdint.h>

// Runs a kernel on the chunks of rows between consecutive bounds, on up to some threads, the caller's among
// them. One call of the kernel takes at most longest chunks. Once *stop is set, no further call begins.
void gf_share_kernel(void *kernel, const uint64_t *slots, const int64_t *bounds, int64_t chunks, int64_t longest,
                     int threads, const int32_t *stop);
