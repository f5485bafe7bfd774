/* Reaches the instructions that need NVIDIA's sm_90a target, which no OpenCL build option selects.
 *
 * A kernel starts each such instruction with SM90A_ONLY (gemm/nvidia/ptx/hopper.h), which makes it a PTX comment, so
 * the program builds for plain sm_90. Its binary is PTX text. With the comment marks removed and the target changed,
 * that text is built again. */
#pragma once
#include <stdbool.h>

/* Edits PTX in place, keeping its length. Returns false if it is not PTX for sm_90. */
bool retarget_to_sm90a(char *ptx);
