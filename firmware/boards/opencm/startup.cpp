// From the bootloader's call to the sketch. The bootloader leaves its own stack, interrupts and USB
// running, so all of that is undone first.
#include <string.h>

#include "opencm.h"

using namespace softcrawl;
using chip::reg;
using Handler = void (*)();

void setup();
void loop();

extern "C" {

extern uint8_t stack_top[], data_start[], data_end[], data_source[], bss_end[];
extern Handler constructors_start[], constructors_end[];

__attribute__((used, noreturn)) void start() {
  reg(chip::kTickCtrl) = 0;
  for (uint32_t word = 0; word < 8; word += 4) {
    reg(chip::kNvicIcer + word) = 0xFFFFFFFF;
    reg(chip::kNvicIcpr + word) = 0xFFFFFFFF;
  }
  reg(chip::kIcsr) = 1u << 25;
  reg(chip::kVtor) = chip::kImageStart;
  asm volatile("dsb\n isb" ::: "memory");

  reg(chip::kRccApb2Enr) |= 0x401D;  // AFIO, ports A to C, USART1
  opencm::kUsbDetach.set_up(chip::Pin::kSlowOutput, true);
  reg(chip::kRccApb1Rstr) = 0x00820001;  // USB, USART2, TIM2
  reg(chip::kRccApb2Rstr) = 0x4000;      // USART1
  reg(chip::kRccApb1Rstr) = 0;
  reg(chip::kRccApb2Rstr) = 0;

  memcpy(data_start, data_source, data_end - data_start);
  memset(data_end, 0, bss_end - data_end);
  for (Handler* each = constructors_start; each != constructors_end; ++each) (*each)();
  setup();
  for (;;) loop();
}

// Until interrupts are masked, the bootloader's USB handler could write over our RAM.
__attribute__((naked)) void on_reset() {
  asm volatile("cpsid i\n ldr r0, =stack_top\n mov sp, r0\n b start\n .ltorg");
}

}  // extern "C"

#define FAULT opencm::on_fault
#define FAULTS FAULT, FAULT, FAULT, FAULT
// clang-format off
__attribute__((section(".vectors"), used)) static const struct {
  uint8_t* stack;
  Handler core[15];
  Handler lines[43];
} kVectors = {
    stack_top,
    {on_reset, FAULTS, FAULTS, FAULTS, FAULT, opencm::on_tick},
    {FAULTS, FAULTS, FAULTS, FAULTS, FAULTS, FAULTS, FAULTS, FAULTS, FAULTS, FAULT,
     opencm::on_bus,  // line 37
     FAULTS, FAULT}};
// clang-format on
