#include "precedents.h"
#include <string.h>

bool find_precedent(precedents *p, const call_key *key, scratch_needs *needs) {
  os_lock(&p->lock);
  int i = 0;
  while (i < MOST_PRECEDENTS && memcmp(&p->recent[i].key, key, sizeof *key) != 0)
    i++;
  if (i < MOST_PRECEDENTS)
    *needs = p->recent[i].needs;
  os_unlock(&p->lock);
  return i < MOST_PRECEDENTS;
}

void add_precedent(precedents *p, const call_key *key, scratch_needs needs) {
  os_lock(&p->lock);
  unsigned place = p->added++ % MOST_PRECEDENTS;
  p->recent[place].key = *key;
  p->recent[place].needs = needs;
  os_unlock(&p->lock);
}
