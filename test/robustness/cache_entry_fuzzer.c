/* A libFuzzer target for the reader of cache entries. The input is tried as a file, and then as the binary of a sound
 * entry that has one byte damaged. */
#include "runtime/cache_entry.h"
#include <stdlib.h>
#include <string.h>

static const char key[] = "device\ndriver\noptions\nsource";
enum { KEY_SIZE = sizeof key - 1, BINARY_START = sizeof(entry_header) + KEY_SIZE };

static void require(bool condition) {
  if (!condition)
    abort();
}

static void try_as_binary(byte_span binary) {
  size_t size = BINARY_START + binary.size;
  unsigned char *contents = malloc(size);
  entry_header header = header_for(key, binary);
  memcpy(contents, &header, sizeof header);
  memcpy(contents + sizeof header, key, KEY_SIZE);
  memcpy(contents + BINARY_START, binary.data, binary.size);
  byte_span found;
  require(parse_entry((byte_span){contents, size}, key, &found) && found.size == binary.size);
  require(!parse_entry((byte_span){contents, binary.data[0] % size}, key, &found));
  contents[binary.data[0] % size] ^= (unsigned char)(binary.data[binary.size - 1] | 1);
  require(!parse_entry((byte_span){contents, size}, key, &found));
  free(contents);
}

int LLVMFuzzerTestOneInput(const unsigned char *data, size_t size) {
  byte_span found;
  if (parse_entry((byte_span){data, size}, key, &found))
    require(found.data == data + BINARY_START && found.size == size - BINARY_START);
  if (size > 0)
    try_as_binary((byte_span){data, size});
  return 0;
}
