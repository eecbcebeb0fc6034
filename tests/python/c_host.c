/* Drives a board through an export's tapline.c. Its argument is the port, and its input is a list of calls. It prints
 * each answer as a line: content, label in hex, step, score and any frame. */
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tapline.h"

enum { MOST_VALUES = 10000 };

static bool send_byte(void *port, uint8_t byte) { return write(*(int *)port, &byte, 1) == 1; }

static int next_byte(void *port) {
  struct pollfd input = {*(int *)port, POLLIN, 0};
  uint8_t byte;
  return poll(&input, 1, 100) == 1 && read(input.fd, &byte, 1) == 1 ? byte : -1;
}

static void check(tapline_status status) {
  if (status == TAPLINE_OK) return;
  fputs(tapline_message(status), stderr);
  exit(1);
}

static void print(const tapline_answer *answer) {
  printf("%d ", (int)answer->content);
  if (answer->label < 0 || answer->label >= TAPLINE_LABELS) printf("#%d", answer->label);
  else for (const char *at = tapline_label_names[answer->label]; *at; ++at) printf("%02x", (unsigned char)*at);
  printf(" %lu %.17g", (unsigned long)answer->step, answer->score);
#if !TAPLINE_HAS_LABELS
  for (int at = 0; at < TAPLINE_OUTPUTS; ++at) printf(" %.17g", answer->frame[at]);
#endif
  puts("");
}

int main(int count, char **arguments) {
  static double numbers[MOST_VALUES];
  static tapline_value values[MOST_VALUES];
  int port = open(arguments[count - 1], O_RDWR | O_NOCTTY), label;
  tapline_board board;
  tapline_answer answer;
  char call[16];
  size_t size;
  check(tapline_open(&board, send_byte, next_byte, &port));
  while (scanf("%15s %d %zu", call, &label, &size) == 3) {
    for (size_t at = 0; at < size && scanf("%lf", &numbers[at]) == 1; ++at) values[at] = (tapline_value)numbers[at];
    if (strcmp(call, "clear") == 0) check(tapline_clear(&board));
#if TAPLINE_LEARNS
    else if (strcmp(call, "learn") == 0) check(tapline_learn(&board, values, size / TAPLINE_CHANNELS, label));
#endif
#if TAPLINE_THRESHOLDS > 0
    else if (strcmp(call, "thresholds") == 0) check(tapline_set_thresholds(&board, numbers));
#endif
    else {
      if (strcmp(call, "classify") == 0) check(tapline_classify(&board, values, size / TAPLINE_CHANNELS, &answer));
      if (strcmp(call, "step") == 0) check(tapline_step(&board, size > 0 ? values : NULL, &answer));
      if (strcmp(call, "next") == 0) check(tapline_next(&board, &answer));
#if TAPLINE_HAS_MICROPHONE
      do if (strcmp(call, "hear") == 0) check(tapline_hear(&board, &answer));
      while (strcmp(call, "hear") == 0 && answer.content != TAPLINE_ANSWERED);
#endif
      print(&answer);
    }
  }
  return 0;
}
