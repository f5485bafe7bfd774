/* Loads through an image of a buffer, in a program with IMAGES set. Texels are read as integers, so the bits are those
 * that a plain load gives. Without IMAGES, IMAGE_PARAMETER and IMAGE_ARGUMENT vanish, and loads are plain. */
#pragma once
#include "kernels/common/types.h"

#ifndef IMAGES
#define IMAGES 0
#endif

#if IMAGES
/* These end a list of parameters or arguments. An image cannot be kept in a struct. */
#define IMAGE_PARAMETER(name) , read_only image1d_buffer_t name
#define IMAGE_ARGUMENT(name) , name

/* The 16 or 8 aligned bytes at an address, given the start of the buffer that the image is of. */
#define TEXEL_AT(image, start, address, bytes)                                                                         \
  read_imageui(image, (int)(((size_t)(address) - (size_t)(start)) / (bytes)))
#define LOAD_16_BYTES(image, start, address) TEXEL_AT(image, start, address, 16)
#define LOAD_8_BYTES(image, start, address) as_uint2(convert_ushort4(TEXEL_AT(image, start, address, 8)))
#else
#define IMAGE_PARAMETER(name)
#define IMAGE_ARGUMENT(name)
#define LOAD_16_BYTES(image, start, address) (*(global const bytes_16 *)(address))
#define LOAD_8_BYTES(image, start, address) (*(global const bytes_8 *)(address))
#endif
