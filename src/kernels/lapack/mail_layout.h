/* The size of the mailboxes of mail.h, in 64-bit words. Both compilers read this file. */
#pragma once

/* The most groups in a team of LU or QR. */
enum { LARGEST_TEAM = 128 };

enum { MAIL_SETS = 2 };

/* A mailbox holds a row of a tile. Its size keeps it apart from the others in the cache. */
#define MAILBOX_WORDS(columns, number_bytes) ((columns) * (number_bytes) / 4 + 16)

/* Each set has a mailbox for every group. After those, QR keeps one more mailbox, for the row on the diagonal, and LU
 * keeps each group's candidate for the pivot. */
#define MAIL_WORDS(groups, columns, number_bytes)                                                                      \
  (MAIL_SETS * (((groups) + 1) * MAILBOX_WORDS(columns, number_bytes) + (groups)*10))
