/* Passes data between work-groups, in programs made with use_fence() on a device that has a fence.
 *
 * The writer stores its data, calls device_fence(), and then changes a counter. The reader sees the counter change,
 * calls device_fence(), and then loads the data through a volatile pointer. */
#pragma once
#include "kernels/common/types.h"

#define CAN_FENCE (NVIDIA_SM || __OPENCL_C_VERSION__ >= 200)

#if NVIDIA_SM
INLINE void device_fence(void) { __asm__ volatile("membar.gl;" ::: "memory"); }
INLINE uint counter_increment(volatile global uint *counter) { return atomic_inc(counter); }
INLINE uint counter_load(volatile global uint *counter) { return atomic_or(counter, 0); }
INLINE void counter_store(volatile global uint *counter, uint value) { atomic_xchg(counter, value); }
#elif CAN_FENCE
INLINE void device_fence(void) {
  atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acq_rel, memory_scope_device);
}

/* From OpenCL 2.0 on, atomic_inc() and its kin need only be atomic within a work-group. */
#define AS_ATOMIC(counter) ((volatile global atomic_uint *)(counter))

INLINE uint counter_increment(volatile global uint *counter) {
  return atomic_fetch_add_explicit(AS_ATOMIC(counter), 1U, memory_order_relaxed, memory_scope_device);
}

INLINE uint counter_load(volatile global uint *counter) {
  return atomic_load_explicit(AS_ATOMIC(counter), memory_order_relaxed, memory_scope_device);
}

INLINE void counter_store(volatile global uint *counter, uint value) {
  atomic_store_explicit(AS_ATOMIC(counter), value, memory_order_relaxed, memory_scope_device);
}
#endif

#if CAN_FENCE
/* Returns true for the last of `groups` callers, and sets the counter back to zero. */
INLINE bool counts_last(volatile global uint *counter, uint groups) {
  if (counter_increment(counter) != groups - 1)
    return false;
  counter_store(counter, 0);
  device_fence();
  return true;
}

/* Called by all work-items of each of `groups` work-groups once they have stored their results. Returns true in the
 * group that arrives last, which may then read the results of all. The counter is left at zero.
 *
 * On a CPU a group must be one work-item. It needs no barriers, which PoCL cannot always compile among loops. */
INLINE bool arrives_last(volatile global uint *counter, uint groups, local int *verdict) {
  device_fence();
#if IS_CPU
  return counts_last(counter, groups);
#else
  barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0)
    *verdict = counts_last(counter, groups);
  barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
  return *verdict; // NOLINT(clang-analyzer-core.uninitialized.UndefReturn): the first work-item set it
#endif
}
#endif
