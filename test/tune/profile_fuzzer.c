/* Whatever the text, a profile is either empty with a reason, or holds only sound values. */
#include "runtime/device.h"
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static device d = {.has_f64 = true,
                     .compute_units = 8,
                     .max_group_size = 256,
                     .vector_bytes = 32,
                     .vector_registers = 16,
                     .l1_bytes = 32 << 10,
                     .l2_bytes = 512 << 10,
                     .local_bytes = 32 << 10};
  static profile parsed;
  d.arch = device_classes[CLASS_UNKNOWN];
  char *text = calloc(size + 1, 1);
  memcpy(text, data, size);
  profile_fault fault = {""};
  bool is_valid = parse_profile(text, size, &d, &parsed, &fault);
  free(text);
  if (!is_valid && (parsed.count > 0 || parsed.costs.count > 0 || !*fault.text))
    abort();
  for (int i = 0; i < parsed.count; i++)
    if (!tuning_is_sound(&parsed.tunings[i]))
      abort();
  return 0;
}
