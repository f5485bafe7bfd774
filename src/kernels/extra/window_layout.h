/* A sliding window as the host passes it to kernels. */
#pragma once
#include "kernels/common/layouts.h"

/* At a place, the window's cell covers pixel origin + place * stride + cell * step. A flipped window steps backwards.
 */
typedef struct {
  int64_t pixels, cells, places;
  int64_t origin, stride, step;
} axis_layout;

typedef struct {
  axis_layout y, x;
} window_layout;
