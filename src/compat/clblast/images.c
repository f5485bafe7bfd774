/* CLBlast's IM2COL, COL2IM and CONVGEMM. All their arrays are contiguous, with the last index varying fastest. */
#include "entry.h"
#include "os/integer.h"

typedef struct {
  kiln_type type;
  kiln_window window;
  int64_t channels;
} geometry;

/* How many positions the window takes along an axis. For values that could overflow this gives 0, and Kiln then
 * refuses the window itself. */
static int64_t places_along(kiln_window_axis axis) {
  bool is_sane = axis.stride > 0 && (uint64_t)(axis.size | axis.window | axis.padding | axis.dilation) <= INT32_MAX;
  int64_t room = is_sane ? axis.size + 2 * axis.padding - axis.dilation * (axis.window - 1) - 1 : -1;
  return room < 0 ? 0 : room / axis.stride + 1;
}

static kiln_matrix contiguous(const geometry *g, cl_mem buffer, size_t offset, int64_t rows, int64_t columns) {
  return kiln_at(kiln_row_major(buffer, g->type, rows, columns, columns), (int64_t)offset);
}

static int64_t pixels(const geometry *g) { return saturating_product(g->window.height.size, g->window.width.size); }

static int64_t places(const geometry *g) {
  return saturating_product(places_along(g->window.height), places_along(g->window.width));
}

/* A window that is larger than the padded image has one place in CLBlast, and none in Kiln. Such a call is refused,
 * since it would succeed without writing the output that its caller expects. */
static bool window_overhangs(const geometry *g) { return pixels(g) != 0 && places(g) == 0; }

static int64_t patch_size(const geometry *g) {
  return saturating_product(g->channels, saturating_product(g->window.height.window, g->window.width.window));
}

static kiln_status im2col(const geometry *g, cl_mem image, size_t image_offset, cl_mem patches, size_t patches_offset,
                          cl_command_queue queue, cl_event *event) {
  return kiln_im2col(&g->window, contiguous(g, image, image_offset, g->channels, pixels(g)),
                     contiguous(g, patches, patches_offset, patch_size(g), places(g)), queue, 0, NULL, event);
}

static kiln_status col2im(const geometry *g, cl_mem patches, size_t patches_offset, cl_mem image, size_t image_offset,
                          cl_command_queue queue, cl_event *event) {
  return kiln_col2im(&g->window, contiguous(g, patches, patches_offset, patch_size(g), places(g)), kiln_real(1),
                     contiguous(g, image, image_offset, g->channels, pixels(g)), queue, 0, NULL, event);
}

static kiln_matrix one_after_another(kiln_matrix a, size_t count) {
  return kiln_batched(a, (int64_t)count, saturating_product(a.rows, a.columns));
}

static CLBlastStatusCode convgemm(const geometry *g, size_t filter_count, size_t count, cl_mem image,
                                  size_t image_offset, cl_mem filters, size_t filters_offset, cl_mem result,
                                  size_t result_offset, cl_command_queue queue, cl_event *event) {
  if (count == 0)
    return CLBlastInvalidBatchCount;
  if (window_overhangs(g))
    return CLBlastInvalidDimension;
  kiln_matrix weights = contiguous(g, filters, filters_offset, (int64_t)filter_count, patch_size(g));
  kiln_matrix images = one_after_another(contiguous(g, image, image_offset, g->channels, pixels(g)), count);
  kiln_matrix results = one_after_another(contiguous(g, result, result_offset, weights.rows, places(g)), count);
  kiln_status status = kiln_convgemm(&g->window, weights, images, results, queue, 0, NULL, event);
  if (kiln_status_operand(status) == KILN_OPERAND_RESULT)
    return status_naming(kiln_status_reason(status), KILN_OPERAND_C); /* CLBlast calls the result C */
  return status_for(status);
}

#define AXIS(s)                                                                                                        \
  { (int64_t) size_##s, (int64_t)window_##s, (int64_t)padding_##s, (int64_t)stride_##s, (int64_t)dilation_##s }
#define GEOMETRY(type)                                                                                                 \
  (&(geometry){type, {AXIS(h), AXIS(w), mode == CLBlastKernelModeConvolution, {0}}, (int64_t)channels})

#define REARRANGE(symbol, function, type)                                                                              \
  EXPORTED CLBlastStatusCode symbol(CLBLAST_IM2COL(CLBLAST_C, ), CLBLAST_C_QUEUE) {                                    \
    const geometry *g = GEOMETRY(type);                                                                                \
    if (window_overhangs(g))                                                                                           \
      return CLBlastInvalidDimension;                                                                                  \
    return status_for(function(g, input_buffer, input_offset, output_buffer, output_offset, queue_at(queue), event));  \
  }

#define CONVGEMM(symbol, type)                                                                                         \
  EXPORTED CLBlastStatusCode symbol(CLBLAST_CONVGEMM(CLBLAST_C, ), CLBLAST_C_QUEUE) {                                  \
    return convgemm(GEOMETRY(type), filter_count, batch_count, image_buffer, image_offset, filters_buffer,             \
                    filters_offset, result_buffer, result_offset, queue_at(queue), event);                             \
  }

REARRANGE(CLBlastHim2col, im2col, KILN_F16)
REARRANGE(CLBlastSim2col, im2col, KILN_F32)
REARRANGE(CLBlastDim2col, im2col, KILN_F64)
REARRANGE(CLBlastCim2col, im2col, KILN_C32)
REARRANGE(CLBlastZim2col, im2col, KILN_C64)
REARRANGE(CLBlastHcol2im, col2im, KILN_F16)
REARRANGE(CLBlastScol2im, col2im, KILN_F32)
REARRANGE(CLBlastDcol2im, col2im, KILN_F64)
REARRANGE(CLBlastCcol2im, col2im, KILN_C32)
REARRANGE(CLBlastZcol2im, col2im, KILN_C64)
CONVGEMM(CLBlastHconvgemm, KILN_F16)
CONVGEMM(CLBlastSconvgemm, KILN_F32)
CONVGEMM(CLBlastDconvgemm, KILN_F64)
