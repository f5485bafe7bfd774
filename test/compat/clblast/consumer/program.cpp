/* A program for CLBlast's C++ interface that knows nothing of Kiln. It exits with 0 if its product is right. */
#include <array>
#include <clblast.h>
#include <clblast_half.h>

int main() {
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  clGetPlatformIDs(1, &platform, nullptr);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);

  std::unordered_map<std::string, size_t> parameters;
  if (clblast::TuneXgemm<half>(&queue, 2, 2, 2, 1.0, parameters) != clblast::StatusCode::kSuccess ||
      clblast::OverrideParameters(device, "Xgemm", clblast::Precision::kHalf, parameters) !=
          clblast::StatusCode::kSuccess)
    return 1;

  /* A row, a column, and room for their product. */
  std::array<half, 5> data = {{FloatToHalf(1), FloatToHalf(2), FloatToHalf(3), FloatToHalf(4), 0}};
  cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof data, data.data(), nullptr);
  const clblast::StatusCode status =
      clblast::Gemm(clblast::Layout::kRowMajor, clblast::Transpose::kNo, clblast::Transpose::kNo, 1, 1, 2,
                    FloatToHalf(0.5F), buffer, 0, 2, buffer, 2, 1, FloatToHalf(0), buffer, 4, 1, &queue);
  clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof data, data.data(), 0, nullptr, nullptr);
  return status == clblast::StatusCode::kSuccess && HalfToFloat(data[4]) == 5.5F ? 0 : 1;
}
