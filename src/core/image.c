/* Images over a call's input buffers, for GPUs whose texture path is faster than their plain loads. */
#include "launch.h"
#include "runtime/release_later.h"

/* An image's cache is not kept coherent with the kernel's own writes. */
static bool is_only_read(const routine *r, cl_mem buffer) {
  const operand *found = r->operands, *end = r->operands + r->operand_count;
  while (found < end && found->view.buffer != buffer)
    found++;
  for (const operand *o = r->operands; o < end && found < end; o++)
    if (o->written && o->allocation == found->allocation)
      return false;
  return found < end;
}

static cl_mem create_image(const routine *r, cl_mem buffer, int texel_bytes) {
  size_t bytes = 0;
  clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof bytes, &bytes, NULL);
  cl_image_format format = {CL_RGBA, texel_bytes == 16 ? CL_UNSIGNED_INT32 : CL_UNSIGNED_INT16};
  cl_image_desc description = {
      .image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER, .image_width = bytes / (size_t)texel_bytes, .buffer = buffer};
  if (description.image_width == 0 || description.image_width > (size_t)r->device->max_image_texels)
    return NULL;
  return clCreateImage(r->queue.context, CL_MEM_READ_ONLY, &format, &description, NULL, NULL);
}

cl_mem routine_image(routine *r, cl_mem buffer, int texel_bytes) {
  if (!routine_can(r, FEATURE_IMAGES) || !is_only_read(r, buffer))
    return NULL;
  if (r->compiles_only)
    return buffer;
  for (const buffer_image *made = r->images; made < r->images + r->image_count; made++)
    if (made->buffer == buffer && made->texel_bytes == texel_bytes)
      return made->image;
  cl_mem image = r->image_count < MAX_IMAGES ? create_image(r, buffer, texel_bytes) : NULL;
  if (image)
    r->images[r->image_count++] = (buffer_image){buffer, image, texel_bytes};
  return image;
}

static void CL_CALLBACK release_image(cl_event event, cl_int status, void *image) {
  (void)event, (void)status;
  clReleaseMemObject(image);
}

/* A command should keep its arguments alive, but PoCL 3.1 frees an image of a buffer at its last release. */
void release_images(routine *r) {
  for (const buffer_image *made = r->images; made < r->images + r->image_count; made++)
    if (r->last_event)
      release_after(r->last_event, release_image, made->image);
    else
      clReleaseMemObject(made->image);
}
