/* The size of the mailboxes of mail.h, in 64-bit words. Both compilers read this file. */
#pragma once

/* The most groups in a team of LU or QR. */
enum { LARGEST_TEAM = 132 };

/* Each set has a mailbox for every group of a team, and some spare ones. */
enum { MAIL_SETS = 2, SPARE_MAILBOXES = 8 };

/* A mailbox holds a row of a tile. Its size keeps it apart from the others in the cache. */
#define MAILBOX_WORDS(columns, number_bytes) ((columns) * (number_bytes) / 4 + 16)
#define MAIL_WORDS(groups, columns, number_bytes)                                                                      \
  (MAIL_SETS * ((groups) + SPARE_MAILBOXES) * MAILBOX_WORDS(columns, number_bytes))
