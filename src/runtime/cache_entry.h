/* One file of the disk cache: a header, the whole key, and the driver's binary. A checksum covers the last two. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
  char format[8];
  uint64_t key_size, binary_size, checksum;
} entry_header;

typedef struct {
  const unsigned char *data;
  size_t size;
} byte_span;

uint64_t hash_key(const char *key);

entry_header header_for(const char *key, byte_span binary);

/* Finds the binary within a file's contents, which may be anything. False unless they are whole and have this key. */
bool parse_entry(byte_span contents, const char *key, byte_span *binary);
