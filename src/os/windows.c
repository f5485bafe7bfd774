/* os.h for Windows, but for files, which are in windows_files.c. */
#include "compiler.h"
#include "windows_support.h"
#include <process.h>
#include <stdlib.h>
#include <string.h>

/* os.h's types are single pointers, as these are, so that it need not include windows.h. */
void os_lock(os_mutex *mutex) { AcquireSRWLockExclusive((SRWLOCK *)mutex); }
bool os_try_lock(os_mutex *mutex) { return TryAcquireSRWLockExclusive((SRWLOCK *)mutex); }
void os_unlock(os_mutex *mutex) { ReleaseSRWLockExclusive((SRWLOCK *)mutex); }
void os_wake_all(os_condition *condition) { WakeAllConditionVariable((CONDITION_VARIABLE *)condition); }

void os_wait(os_condition *condition, os_mutex *mutex) {
  SleepConditionVariableSRW((CONDITION_VARIABLE *)condition, (SRWLOCK *)mutex, INFINITE, 0);
}

static BOOL CALLBACK call_function(INIT_ONCE *once, void *function, void **result) {
  (void)once, (void)result;
  (*(void (**)(void))function)();
  return TRUE;
}

void os_call_once(os_once *once, void (*function)(void)) {
  InitOnceExecuteOnce((INIT_ONCE *)once, call_function, &function, NULL);
}

static unsigned __stdcall run_thread(void *started) {
  const os_thread *thread = started;
  thread->run(thread->argument);
  return 0;
}

bool os_start_thread(os_thread *thread) {
  thread->native = (void *)_beginthreadex(NULL, 8 << 20, run_thread, thread, STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
  return thread->native != NULL;
}

void os_join_thread(os_thread *thread) {
  WaitForSingleObject(thread->native, INFINITE);
  CloseHandle(thread->native);
}

double seconds_now(void) {
  LARGE_INTEGER ticks, ticks_per_second;
  QueryPerformanceCounter(&ticks);
  QueryPerformanceFrequency(&ticks_per_second);
  return (double)ticks.QuadPart / (double)ticks_per_second.QuadPart;
}

void os_sleep(double seconds) { Sleep((DWORD)(seconds * 1000 + 0.999)); }

int os_core_count(void) { return (int)GetActiveProcessorCount(ALL_PROCESSOR_GROUPS); }

int64_t os_cache_bytes(int level) {
  DWORD size = 0;
  GetLogicalProcessorInformation(NULL, &size);
  SYSTEM_LOGICAL_PROCESSOR_INFORMATION *parts = malloc(size);
  size_t count = parts && GetLogicalProcessorInformation(parts, &size) ? size / sizeof *parts : 0;
  int64_t bytes = 0;
  for (size_t i = 0; i < count && !bytes; i++)
    if (parts[i].Relationship == RelationCache && parts[i].Cache.Level == level &&
        parts[i].Cache.Type != CacheInstruction)
      bytes = parts[i].Cache.Size;
  free(parts);
  return bytes;
}

void os_variable(const char *name, char *buffer, size_t size) {
  enum { LONGEST_VALUE = 32767, MOST_BYTES_PER_UNIT = 3 };
  struct {
    wchar_t wide[LONGEST_VALUE + 1];
    char text[MOST_BYTES_PER_UNIT * LONGEST_VALUE + 1];
  } *value = malloc(sizeof *value);
  bool is_set = value && GetEnvironmentVariableW(widen(name).text, value->wide, LONGEST_VALUE + 1) > 0 &&
                WideCharToMultiByte(CP_UTF8, 0, value->wide, -1, value->text, sizeof value->text, NULL, NULL);
  snprintf(buffer, size, "%s", is_set ? value->text : "");
  free(value);
}

/* The C library keeps a copy of the environment for getenv(), and this call sets both that and the system's. */
void os_set_variable(const char *name, const char *value) {
  _wputenv_s(widen(name).text, widen(value ? value : "").text);
}

static bool is_absolute(const char *path) { return (*path && path[1] == ':') || (*path == '\\' && path[1] == '\\'); }

void os_user_folder(os_folder_kind kind, char path[OS_PATH_SIZE]) {
  static const char *const variables[] = {
      [OS_HOME] = "USERPROFILE", [OS_CACHES] = "LOCALAPPDATA", [OS_CONFIGURATION] = "APPDATA"};
  char given[OS_PATH_SIZE];
  if (!is_absolute(trimmed_variable(variables[kind], given, sizeof given)) || os_absolute_path(given, path) != 0)
    *path = '\0';
}

/* Only a path with backslashes is taken as one, and only then are the library's own needs looked for beside it. */
void *os_open_library(const char *name) {
  wide_text wide = widen(name);
  for (wchar_t *letter = wide.text; *letter; letter++)
    *letter = *letter == L'/' ? L'\\' : *letter;
  return LoadLibraryExW(wide.text, NULL, is_absolute(name) ? LOAD_WITH_ALTERED_SEARCH_PATH : 0);
}

const char *os_library_error(void) {
  static _Thread_local char sentence[256];
  FormatMessageA(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK, NULL,
                 GetLastError(), 0, sentence, sizeof sentence, NULL);
  return sentence;
}

void *os_find_symbol(void *library, const char *name) { return (void *)GetProcAddress(library, name); }

bool os_file_of_address(const void *address, char path[OS_PATH_SIZE]) {
  HMODULE module;
  wide_text wide;
  return GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
                            address, &module) &&
         GetModuleFileNameW(module, wide.text, OS_PATH_SIZE) && path_from_wide(wide.text, path) == 0;
}

/* A driver may have a callback into the library pending. Elsewhere the linker's nodelete does this. */
AT_LOAD static void stay_loaded(void) {
  static const char within_this_module;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                     (const void *)&within_this_module, &(HMODULE){NULL});
}
