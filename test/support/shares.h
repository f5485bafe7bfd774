/* Lets several processes share a test program, which on a GPU spends most of its time compiling.
 *
 * With KILN_TEST_SHARE=i/n, a process runs every n-th test from the i-th. It also runs each test that is listed as a
 * shared_test(), and takes every n-th share of the work in those. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

/* In place of cmocka_unit_test(), for a long test that asks is_own_share() before each part of its work. */
#define shared_test(function) cmocka_unit_test_prestate(function, &shared_test_mark)
extern char shared_test_mark;

/* Whether this process takes the next share. It always does, unless the test is a shared one. */
bool is_own_share(void);

/* For the fixture: whether this process runs a test at all, and the start of one that it does. */
bool takes_test(size_t index, const void *initial_state);
void begin_sharing(const void *initial_state);
