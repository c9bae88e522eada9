// Kept calls read, write and keep what they are given, and hold nothing else back.
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

long folded;
int written, signalled;
char message[8] = "old", setting[] = "KEY=1", words[] = "a b", *second, *point;

static void on_signal(int number) { signalled = 1; }
static void goodbye(void) { puts(message); }

__attribute__((constructor)) static void start(void) {
  atexit(goodbye);
  puts(message);
  strcpy(message, "new");
  printf("%s%n\n", message, &written);
  written++;
  putenv(setting);
  puts(getenv("KEY"));
  setting[4] = '2';
  strtok(words, " ");
  words[2] = 'c';
  second = strtok(NULL, " ");
  point = localeconv()->decimal_point;
  signal(SIGUSR1, on_signal);
  folded = 1234567;
}

int main(void) {
  raise(SIGUSR1);
  printf("%ld %d %d %s %s %s\n", folded, written, signalled, getenv("KEY"), second, point);
}
