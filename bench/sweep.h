/* The sweep: random shapes for every routine and type, ranked by Kiln's speed over its best peer. */
#pragma once
#include "plan.h"

/* Replaces the sizes, form, offset, strides and batch count with random ones. A GPU's may be larger. */
void draw_shape(choice *is, device_kind kind);

/* Prints the worst rows of a plan that has run, and the mean over each peer. */
void report_ranking(plan p);
