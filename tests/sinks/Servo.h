// As much of an Arduino as the sketch uses. Standard input arrives on Serial at a byte a millisecond,
// and what is written there goes to standard error.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>

const double RAD_TO_DEG = 180 / M_PI;
static uint32_t clockMs;
static int waiting = EOF;

inline uint32_t millis() { return clockMs; }
inline float constrain(float value, float low, float high) { return std::min(std::max(value, low), high); }

struct Servo {
  int angle = 90;
  void attach(int) {}
  void write(int value) { angle = value; }
};

static struct {
  void begin(long) {}
  bool available() { return waiting != EOF; }
  int read() { int byte = waiting; waiting = EOF; return byte; }
  void write(const uint8_t *bytes, size_t count) { fwrite(bytes, 1, count, stderr); }
} Serial;
