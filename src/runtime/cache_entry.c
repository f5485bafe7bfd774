#include "cache_entry.h"
#include <string.h>

static const uint64_t FNV_BASIS = 0xcbf29ce484222325U, FNV_PRIME = 0x100000001b3U;

/* FNV-1a. It guards against damage; the file's owner and mode guard against forgery. */
static uint64_t hash_bytes(uint64_t hash, const void *data, size_t size) {
  for (size_t i = 0; i < size; i++)
    hash = (hash ^ ((const unsigned char *)data)[i]) * FNV_PRIME;
  return hash;
}

uint64_t hash_key(const char *key) { return hash_bytes(FNV_BASIS, key, strlen(key)); }

entry_header header_for(const char *key, byte_span binary) {
  return (entry_header){"kiln 1\n", strlen(key), binary.size, hash_bytes(hash_key(key), binary.data, binary.size)};
}

bool parse_entry(byte_span contents, const char *key, byte_span *binary) {
  size_t key_size = strlen(key), binary_start = sizeof(entry_header) + key_size;
  if (contents.size <= binary_start || memcmp(contents.data + sizeof(entry_header), key, key_size) != 0)
    return false;
  *binary = (byte_span){contents.data + binary_start, contents.size - binary_start};
  entry_header expected = header_for(key, *binary);
  return memcmp(contents.data, &expected, sizeof expected) == 0;
}
