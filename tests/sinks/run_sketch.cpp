// Runs the sketch for five seconds, and prints where the pan servo ends.
#include "pan_tilt/pan_tilt.ino"

int main() {
  setup();
  for (; clockMs < 5000; clockMs++) {
    waiting = getchar();
    loop();
  }
  printf("%d\n", pan.angle);
}
