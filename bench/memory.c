#include "memory.h"
#include <stdlib.h>
#include <string.h>

cl_device_id opencl_device;
cl_context opencl_context;
cl_command_queue opencl_queue;

void open_opencl(void) {
  if (kiln_default_device(&opencl_device) != KILN_SUCCESS)
    quit(EXIT_FAILURE, "%s", kiln_last_error());
  cl_int error;
  opencl_context = clCreateContext(NULL, 1, &opencl_device, NULL, NULL, &error);
  if (opencl_context)
    opencl_queue = clCreateCommandQueue(opencl_context, opencl_device, 0, &error);
  if (!opencl_queue)
    quit(EXIT_FAILURE, "cannot open the device: OpenCL error %d", error);
}

static void *opencl_create(size_t size) { return clCreateBuffer(opencl_context, CL_MEM_READ_WRITE, size, NULL, NULL); }
static void opencl_destroy(void *buffer) { clReleaseMemObject(buffer); }
static int opencl_finish(void) { return clFinish(opencl_queue); }

static int opencl_write(void *buffer, const void *data, size_t size) {
  return clEnqueueWriteBuffer(opencl_queue, buffer, CL_TRUE, 0, size, data, 0, NULL, NULL);
}

static int opencl_copy(void *to, size_t offset, void *from, size_t size) {
  return clEnqueueCopyBuffer(opencl_queue, from, to, 0, offset, size, 0, NULL, NULL);
}

static int opencl_read(void *buffer, void *data, size_t size) {
  return clEnqueueReadBuffer(opencl_queue, buffer, CL_TRUE, 0, size, data, 0, NULL, NULL);
}

memory opencl_memory = {opencl_create, opencl_destroy, opencl_write, opencl_copy, opencl_read, .finish = opencl_finish};

/* Aligned as OpenCL's buffers are. */
static void *host_create(size_t size) { return os_allocate_aligned(128, size); }
static int host_finish(void) { return 0; }

static int host_write(void *buffer, const void *data, size_t size) {
  memcpy(buffer, data, size);
  return 0;
}

static int host_copy(void *to, size_t offset, void *from, size_t size) {
  return host_write((char *)to + offset, from, size);
}

static int host_read(void *buffer, void *data, size_t size) { return host_write(data, buffer, size); }

memory host_memory = {host_create, os_free_aligned, host_write, host_copy, host_read, .finish = host_finish};

enum { CUDA_MEMCPY_DEFAULT = 4 }; /* the direction follows from the addresses */
static int (*cuda_malloc)(void **, size_t), (*cuda_free)(void *), (*cuda_memcpy)(void *, const void *, size_t, int);

bool open_cuda(void *runtime) {
  cuda_malloc = os_find_symbol(runtime, "cudaMalloc");
  cuda_free = os_find_symbol(runtime, "cudaFree");
  cuda_memcpy = os_find_symbol(runtime, "cudaMemcpy");
  cuda_memory.finish = os_find_symbol(runtime, "cudaDeviceSynchronize");
  return cuda_malloc && cuda_free && cuda_memcpy && cuda_memory.finish;
}

static void *cuda_create(size_t size) {
  void *buffer;
  return cuda_malloc(&buffer, size) ? NULL : buffer;
}

static void cuda_destroy(void *buffer) { cuda_free(buffer); }

static int cuda_write(void *buffer, const void *data, size_t size) {
  return cuda_memcpy(buffer, data, size, CUDA_MEMCPY_DEFAULT);
}

static int cuda_copy(void *to, size_t offset, void *from, size_t size) {
  return cuda_write((char *)to + offset, from, size);
}

static int cuda_read(void *buffer, void *data, size_t size) { return cuda_write(data, buffer, size); }

memory cuda_memory = {cuda_create, cuda_destroy, cuda_write, cuda_copy, .read = cuda_read};

static size_t bytes_of(const operand *o, int64_t elements) { return (size_t)elements * kiln_type_size(o->view.type); }

static int load_operand(memory *m, const operand *o) {
  void **buffer = &m->buffers[o->slot];
  size_t size = bytes_of(o, o->elements), filled = bytes_of(o, o->period);
  if (m->sizes[o->slot] < size) {
    if (*buffer)
      m->destroy(*buffer);
    *buffer = m->create(size + sizeof(value)); /* CLBlast wants room for a result to be of its input's type */
    m->sizes[o->slot] = *buffer ? size : 0;
  }
  int error = *buffer ? m->write(*buffer, o->image, filled) : CL_MEM_OBJECT_ALLOCATION_FAILURE;
  for (; filled < size && !error; filled *= 2)
    error = m->copy(*buffer, filled, *buffer, size - filled < filled ? size - filled : filled);
  return error;
}

int load_operands(memory *m, const problem *p, operand_use uses) {
  int error = 0;
  for (const operand *o = p->operands; o < p->operands + OPERAND_COUNT && !error; o++)
    if (o->use & uses)
      error = load_operand(m, o);
  return error ? error : m->finish();
}

int restore_inputs(memory *m, const problem *p, bool is_first_time) {
  const operand *a = &p->operands[A];
  operand kept = *a;
  kept.slot = SLOT_COUNT - 1;
  int error = is_first_time ? load_operand(m, &kept) : 0;
  if (!error && p->operands[B].use)
    error = load_operand(m, &p->operands[B]);
  if (!error)
    error = m->copy(m->buffers[a->slot], 0, m->buffers[kept.slot], bytes_of(a, a->elements));
  return error ? error : m->finish();
}

int fetch_outputs(memory *m, const problem *p) {
  int error = 0;
  for (const operand *o = p->operands; o < p->operands + OPERAND_COUNT && !error; o++)
    if (o->use & WRITTEN)
      error = m->read(m->buffers[o->slot], o->after, bytes_of(o, o->elements));
  return error;
}
