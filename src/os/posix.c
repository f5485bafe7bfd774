/* os.h for Linux, with glibc, musl or Android's bionic, and for macOS. */
#include "integer.h"
#include "os.h"
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#ifdef __APPLE__
#include <sys/sysctl.h>
#define st_mtim st_mtimespec

static bool is_privileged(void) { return issetugid(); }
int os_core_count(void) { return (int)sysconf(_SC_NPROCESSORS_ONLN); }

int64_t os_cache_bytes(int level) {
  int64_t bytes = 0;
  sysctlbyname(level == 1 ? "hw.l1dcachesize" : "hw.l2cachesize", &bytes, &(size_t){sizeof bytes}, NULL, 0);
  return bytes;
}
#else
#include <sched.h>
#include <sys/auxv.h>

static bool is_privileged(void) { return getauxval(AT_SECURE) != 0; }

int os_core_count(void) {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

int64_t os_cache_bytes(int level) {
#ifdef _SC_LEVEL1_DCACHE_SIZE
  long bytes = sysconf(level == 1 ? _SC_LEVEL1_DCACHE_SIZE : _SC_LEVEL2_CACHE_SIZE);
  return bytes > 0 ? bytes : 0;
#else
  (void)level;
  return 0;
#endif
}
#endif

void os_lock(os_mutex *mutex) { pthread_mutex_lock(&mutex->native); }
bool os_try_lock(os_mutex *mutex) { return pthread_mutex_trylock(&mutex->native) == 0; }
void os_unlock(os_mutex *mutex) { pthread_mutex_unlock(&mutex->native); }
void os_wait(os_condition *condition, os_mutex *mutex) { pthread_cond_wait(&condition->native, &mutex->native); }
void os_wake_all(os_condition *condition) { pthread_cond_broadcast(&condition->native); }
void os_call_once(os_once *once, void (*function)(void)) { pthread_once(&once->native, function); }

static void *run_thread(void *started) {
  const os_thread *thread = started;
  thread->run(thread->argument);
  return NULL;
}

/* A fault that is blocked ends the process, and some runtimes handle faults on their arrays as a matter of course. */
sigset_t os_defer_signals(void) {
  static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS};
  sigset_t deferred, before;
  sigfillset(&deferred);
  for (size_t i = 0; i < COUNT_OF(faults); i++)
    sigdelset(&deferred, faults[i]);
  pthread_sigmask(SIG_BLOCK, &deferred, &before);
  return before;
}

bool os_start_thread(os_thread *thread) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 8 << 20);
  sigset_t before = os_defer_signals();
  int error = pthread_create(&thread->native, &attributes, run_thread, thread);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  pthread_attr_destroy(&attributes);
  return !error;
}

void os_join_thread(os_thread *thread) { pthread_join(thread->native, NULL); }

static double seconds_in(struct timespec time) { return (double)time.tv_sec + (double)time.tv_nsec * 1e-9; }

double seconds_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return seconds_in(now);
}

void os_sleep(double seconds) {
  time_t whole = (time_t)seconds;
  nanosleep(&(struct timespec){.tv_sec = whole, .tv_nsec = (long)((seconds - (double)whole) * 1e9)}, NULL);
}

void os_variable(const char *name, char *buffer, size_t size) {
  const char *value = is_privileged() ? NULL : getenv(name);
  snprintf(buffer, size, "%s", value ? value : "");
}

void os_set_variable(const char *name, const char *value) {
  if (value)
    setenv(name, value, true);
  else
    unsetenv(name);
}

void os_user_folder(os_folder_kind kind, char path[OS_PATH_SIZE]) {
  static const struct {
    const char *variable, *in_home;
  } folders[] = {[OS_HOME] = {"HOME", ""},
                 [OS_CACHES] = {"XDG_CACHE_HOME", "/.cache"},
                 [OS_CONFIGURATION] = {"XDG_CONFIG_HOME", "/.config"}};
  char home[OS_PATH_SIZE];
  if (*trimmed_variable(folders[kind].variable, path, OS_PATH_SIZE) == '/')
    return;
  if (*trimmed_variable("HOME", home, sizeof home) != '/' ||
      snprintf(path, OS_PATH_SIZE, "%s%s", home, folders[kind].in_home) >= OS_PATH_SIZE)
    *path = '\0';
}

int os_absolute_path(const char *path, char result[OS_PATH_SIZE]) {
  char base[OS_PATH_SIZE] = "";
  if (*path != '/' && !getcwd(base, sizeof base))
    return errno;
  return snprintf(result, OS_PATH_SIZE, "%s%s%s", base, *base ? "/" : "", path) < OS_PATH_SIZE ? 0 : ENAMETOOLONG;
}

static bool is_own_file(const struct stat *facts) { return S_ISREG(facts->st_mode) && facts->st_uid == geteuid(); }

static bool is_private(int descriptor) {
  struct stat facts;
  return fstat(descriptor, &facts) == 0 && is_own_file(&facts) && !(facts.st_mode & (S_IWGRP | S_IWOTH));
}

FILE *os_open_file(const char *path, os_file_mode mode) {
  static const int flags[] = {[OS_READ] = O_RDONLY | O_NONBLOCK,
                              [OS_READ_PRIVATE] = O_RDONLY | O_NONBLOCK | O_NOFOLLOW,
                              [OS_CREATE_PRIVATE] = O_WRONLY | O_CREAT | O_EXCL};
  int descriptor = open(path, flags[mode] | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (descriptor < 0 && mode == OS_READ_PRIVATE && errno == ELOOP) /* O_NOFOLLOW met a link */
    errno = EPERM;
  if (descriptor < 0)
    return NULL;
  bool is_refused = mode == OS_READ_PRIVATE && !is_private(descriptor);
  FILE *file = is_refused ? NULL : fdopen(descriptor, mode == OS_CREATE_PRIVATE ? "wb" : "rb");
  if (!file) {
    close(descriptor);
    errno = is_refused ? EPERM : ENOMEM;
  }
  return file;
}

void os_touch_file(const char *path) { utimensat(AT_FDCWD, path, NULL, AT_SYMLINK_NOFOLLOW); }
int os_replace_file(const char *from, const char *to) { return rename(from, to) == 0 ? 0 : errno; }
int os_remove_file(const char *path) { return unlink(path) == 0 ? 0 : errno; }
int os_make_folder(const char *path) { return mkdir(path, S_IRWXU) == 0 ? 0 : errno; }

int os_list_own_files(const char *folder, int (*visit)(const os_listed_file *file, void *data), void *data) {
  DIR *opened = opendir(folder);
  if (!opened)
    return errno;
  int error = 0;
  for (const struct dirent *found; !error && (found = readdir(opened));) {
    struct stat facts;
    if (fstatat(dirfd(opened), found->d_name, &facts, AT_SYMLINK_NOFOLLOW) == 0 && is_own_file(&facts))
      error = visit(&(os_listed_file){found->d_name, facts.st_size, seconds_in(facts.st_mtim)}, data);
  }
  closedir(opened);
  return error;
}

void *os_open_library(const char *name) { return dlopen(name, RTLD_NOW | RTLD_LOCAL); }
const char *os_library_error(void) { return dlerror(); }
void *os_find_symbol(void *library, const char *name) { return dlsym(library, name); }

bool os_file_of_address(const void *address, char path[OS_PATH_SIZE]) {
  Dl_info found;
  return dladdr(address, &found) && snprintf(path, OS_PATH_SIZE, "%s", found.dli_fname) < OS_PATH_SIZE;
}
