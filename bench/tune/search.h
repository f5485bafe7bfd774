/* The search for one family, type and class of shapes. */
#pragma once
#include "runtime/device.h"

typedef struct {
  const device *device;
  const char *folder;
  bool keeps_to_profile; /* never tries the built-in values */
} search_rules;

/* Climbs from the profile's values, or from the defaults, until nothing nearby is faster or only `reserve` seconds are
 * left. Each gain is stored as soon as it is confirmed. Returns whether the profile changed. */
bool search(const search_rules *rules, tuning_key key, double reserve);
