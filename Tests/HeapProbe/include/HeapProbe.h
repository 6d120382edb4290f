// What the benchmark needs to know about the heap.

#include <stdbool.h>
#include <stdint.h>

// Bytes that the allocator has handed out, its own overhead included. It is always zero on systems
// with neither glibc nor Apple's allocator.
int64_t heap_bytes_in_use(void);

// Whether heap_allocation_count works here. It needs glibc.
bool heap_counts_allocations(void);

// How often the calling thread has called malloc.
int64_t heap_allocation_count(void);
