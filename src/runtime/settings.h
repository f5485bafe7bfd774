/* The KILN_ environment variables, read once per process. */
#pragma once
#include "device_class.h"
#include "os/os.h"

/* The optional paths. Each has a fallback that meets the same contract. */
typedef enum {
  FEATURE_NONE = 0,
  FEATURE_DISK_CACHE = 1 << 0,
  FEATURE_IMAGES = 1 << 1,
  FEATURE_SPLIT = 1 << 2,
  FEATURE_WGMMA = 1 << 3,
  FEATURE_MMA = 1 << 4,
  FEATURE_LARGE_TILES = 1 << 5,      /* kernels that need most of a compute unit; dropped only when one fails */
  FEATURE_WAITING = 1 << 6,          /* a work-group may spin until one that has already started gets further */
  FEATURE_F16_SPLIT = 1 << 7,        /* two F16 terms, where the data has a certificate for them */
  FEATURE_MIXED_SPLIT = 1 << 10,     /* three products for BF16 times F32 */
  FEATURE_THIN = 1 << 11,            /* the engines for products of few rows or columns */
  FEATURE_PARALLEL_BUILDS = 1 << 12, /* a call builds its missing programs side by side */
  FEATURE_RESIDUES = 1 << 13,        /* F64 from INT8 products */
  FEATURE_REGISTER_PANELS = 1 << 14, /* a factorisation's panels stay in registers */
  FEATURE_SIDE_QUEUE = 1 << 15,      /* a call may run some launches beside the others, on a queue of Kiln's own */
} feature;

enum { EMULATED_PRECISIONS = FEATURE_SPLIT | FEATURE_F16_SPLIT | FEATURE_MIXED_SPLIT | FEATURE_RESIDUES };

typedef enum { LOG_NOTHING, LOG_BUILDS, LOG_CALLS } log_level;

typedef struct {
  unsigned disabled;               /* features */
  int64_t scratch_limit;           /* in bytes, or -1 for the device's default */
  const device_class *given_class; /* null unless the user names one */
  log_level log;
  char cache_folder[OS_PATH_SIZE];   /* absolute, or "" if the user has no home */
  char profile_folder[OS_PATH_SIZE]; /* likewise */
  char complaint[512];               /* names a setting that could not be understood; every call then fails with it */
} settings;

const settings *current_settings(void);

/* As kiln_set_folders(). Returns 0 or an errno. */
int set_folders(const char *cache_folder, const char *profile_folder);

/* Reads the environment as it is now. */
settings read_settings(void);

/* KILN_DEVICE, as it is now. A number below MAX_DEVICES is an index. A larger one is part of a name, as in 4090. */
enum { MAX_DEVICES = 64, DEVICE_NAME_SIZE = 256 };
typedef struct {
  char text[DEVICE_NAME_SIZE]; /* "" if it is not set */
  int index;                   /* or -1 */
} device_setting;

device_setting read_device_setting(void);

const char *feature_name(feature f);
