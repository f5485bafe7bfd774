/* Hand-over between work-groups, for programs made with use_fence() on a device that has a fence.
 *
 * The writer stores its data, calls device_fence(), and then changes a counter. The reader sees the counter change,
 * calls device_fence(), and then loads the data through a volatile pointer. */
#pragma once
#include "kernels/common/types.h"

#if NVIDIA_SM
INLINE void device_fence(void) { __asm__ volatile("membar.gl;" ::: "memory"); }
#elif __OPENCL_C_VERSION__ >= 200
INLINE void device_fence(void) {
  atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acq_rel, memory_scope_device);
}
#endif

#if NVIDIA_SM || __OPENCL_C_VERSION__ >= 200
INLINE bool counts_last(volatile global uint *counter, uint groups) {
  if (atomic_inc(counter) != groups - 1)
    return false;
  atomic_xchg(counter, 0);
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
