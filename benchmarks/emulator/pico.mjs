// A Pico on rp2040js, in lock step with pico.py: one JSON request a line, one answer a line.
// It adds what rp2040js lacks: writable flash, resets, pulls, paced PIO, and chips on the pins.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';

const [folder, imageFile] = process.argv.slice(2);
const { Simulator, USBCDC, GPIOPinState } = createRequire(path.resolve(folder, 'x'))('rp2040js');

// rp2040js prints a line for each register that it lacks, and stdout is ours.
console.log = console.warn = () => {};

const NANOS_PER_CYCLE = 8; // 125 MHz
const FLASH_START = 0x10000000;
const WATCHDOG = 0x40058;
const TX_EMPTY = 16;

const rom = new Uint32Array(new Uint8Array(fs.readFileSync(path.join(folder, 'rom.bin'))).buffer);
let flash = loadImage(fs.readFileSync(imageFile));

let chip, clock, usb, usbUp, romCalls, resetWanted;
let beforeBoot = 0; // nanoseconds that passed in earlier boots
let toBoard = [], fromBoard = [], edges = [];
let resets = 0, flashOps = 0, cutAt = -1;
let tape = null, taped = null, byWatchdog = false;
const outside = new Map(); // pin -> the level that its wiring gives it
const analogue = new Map();
const recorded = new Set(), modelled = new Set();

const micros = () => (beforeBoot + clock.nanos) / 1000;

function loadImage(uf2) {
  const image = new Uint8Array(2 << 20).fill(255);
  for (let at = 0; at < uf2.length; at += 512) {
    const block = uf2.subarray(at + 32, at + 32 + uf2.readUInt32LE(at + 16));
    image.set(block, uf2.readUInt32LE(at + 12) - FLASH_START);
  }
  return image;
}

let unread = '';
function receive() {
  const buffer = Buffer.allocUnsafe(8192);
  while (!unread.includes('\n')) {
    const count = fs.readSync(0, buffer);
    if (!count) process.exit();
    unread += buffer.toString('latin1', 0, count);
  }
  const end = unread.indexOf('\n'), line = unread.slice(0, end);
  unread = unread.slice(end + 1);
  return JSON.parse(line);
}

function send(message) {
  const data = Buffer.from(JSON.stringify(message) + '\n');
  for (let sent = 0; sent < data.length; ) sent += fs.writeSync(1, data, sent);
}

/** Emulated time stands still while a chip's model in Python thinks. */
function ask(question) {
  send({ ask: question, us: micros() });
  return receive();
}

function settle(pin) {
  const gpio = chip.gpio[pin], state = gpio.value;
  const floating = outside.get(pin) ?? Number(state === GPIOPinState.InputPullUp);
  const level = Boolean(state <= GPIOPinState.High ? state : floating);
  if (level !== gpio.rawInputValue) gpio.setInputValue(level);
}

function play(pin, changes) {
  for (const [afterUs, level] of changes) {
    const change = () => { outside.set(pin, level); settle(pin); };
    if (afterUs) clock.createAlarm(change).schedule(afterUs * 1000);
    else change();
  }
}

function wirePins() {
  chip.gpio.forEach((gpio, pin) => {
    gpio.addListener((state, before) => {
      const [level, was] = [state, before].map(s => (s <= GPIOPinState.High ? s : null));
      settle(pin);
      if (level === was) return;
      if (recorded.has(pin)) edges.push([micros(), pin, level]);
      if (modelled.has(pin)) for (const [on, changes] of ask(['edge', pin, level])) play(on, changes);
    });
    settle(pin);
  });
  for (const [channel, value] of analogue) chip.adc.channelValues[channel] = value;
}

function wireI2c(i2c) {
  let address, written = null, toRead = [];
  const byteTime = () => clock.tick((9e9 / (125e6 / (i2c.sclLowPeriod + i2c.sclHighPeriod + 8))));
  const deliver = () => {
    if (written) ask(['write', address, written]);
    written = null;
  };
  // Without TX_EMPTY a refused write times out, and spoils the next one.
  const abort = i2c.abort.bind(i2c);
  i2c.abort = reason => { abort(reason); i2c.setInterrupts(TX_EMPTY); };
  i2c.onConnect = (to, reading) => {
    deliver();
    byteTime();
    address = to;
    toRead = ask([reading ? 'read' : 'connect', to]);
    if (toRead && !reading) written = [];
    i2c.completeConnect(Boolean(toRead));
  };
  i2c.onWriteByte = byte => { byteTime(); written.push(byte); i2c.completeWrite(true); };
  i2c.onReadByte = () => { byteTime(); i2c.completeRead(toRead.shift() ?? 255); };
  i2c.onStop = () => { deliver(); i2c.completeStop(); };
}

/** rp2040js runs a state machine flat out. This paces it by its divider and its delays. */
function pacePio(pio) {
  const running = new Set();
  const start = machine => {
    const alarm = clock.createAlarm(() => {
      if (!machine.enabled) return running.delete(machine);
      const before = machine.cycles;
      machine.step();
      pio.checkChangedPins();
      const divider = (machine.clockDivInt || 65536) + machine.clockDivFrac / 256;
      clock.linkAlarm(Math.max(1, machine.cycles - before) * divider * NANOS_PER_CYCLE, alarm);
    });
    running.add(machine);
    clock.linkAlarm(NANOS_PER_CYCLE, alarm);
  };
  const write = pio.writeUint32.bind(pio);
  pio.run = () => {};
  pio.writeUint32 = (offset, value) => {
    write(offset, value);
    pio.checkChangedPins();
    pio.machines.filter(m => m.enabled && !running.has(m)).forEach(start);
  };
}

function boot() {
  if (chip) {
    beforeBoot += clock.nanos;
    resets++;
    for (const pin of recorded) {
      if (chip.gpio[pin].value <= GPIOPinState.High) edges.push([beforeBoot / 1000, pin, null]);
    }
  }
  ({ rp2040: chip, clock } = new Simulator());
  chip.loadBootrom(rom);
  chip.flash.set(flash.subarray(0, 2 << 20));
  flash = chip.flash;
  chip.logger = { debug() {}, info() {}, warn() {}, error() {} };
  romCalls = {};
  for (let at = chip.readUint16(0x14); chip.readUint16(at); at += 4) {
    const name = String.fromCharCode(chip.readUint8(at), chip.readUint8(at + 1));
    romCalls[name] = chip.readUint16(at + 2) & ~1;
  }
  usbUp = resetWanted = false;
  usb = new USBCDC(chip.usbCtrl);
  usb.onDeviceConnected = () => { usbUp = true; };
  usb.onSerialData = bytes => fromBoard.push(...bytes);
  chip.peripherals[WATCHDOG].onWatchdogTrigger = function () {
    this.alarm.enable = false;
    resetWanted = byWatchdog = true;
  };
  chip.peripherals[WATCHDOG].reason = Number(byWatchdog);
  byWatchdog = false;
  wirePins();
  chip.i2c.forEach(wireI2c);
  chip.pio.forEach(pacePio);
  chip.core.PC = FLASH_START;
}

function applyToFlash({ offset, size, data }, cut) {
  if (!data) flash.fill(255, offset, offset + (cut ? size / 2 : size));
  else for (let i = 0; i < (cut ? Math.min(size, 24) : size); i++) flash[offset + i] &= data[i];
}

/** Powers it on with the flash as a cut in the taped operation after `count` would leave it. */
function replay(count) {
  const { start, operations } = (taped = tape ?? taped);
  tape = null;
  flash = start.slice();
  operations.slice(0, count + 1).forEach((operation, at) => applyToFlash(operation, at === count));
  boot();
}

/** Stands in for the ROM's erase and program calls. One that loses power is left half done. */
function writeFlash(erasing) {
  const [offset, second, third] = chip.core.registers, cut = flashOps++ === cutAt;
  const data = erasing ? null : Uint8Array.from({ length: third }, (_, i) => chip.readUint8(second + i));
  const operation = { offset, size: erasing ? second : third, data };
  tape?.operations.push(operation);
  applyToFlash(operation, cut);
  chip.core.PC = chip.core.LR & ~1;
  if (cut) resetWanted = true;
}

function run(us, untilOutput) {
  const end = micros() + us;
  while (micros() < end && !(untilOutput && fromBoard.length)) {
    if (resetWanted) boot();
    while (usbUp && toBoard.length && !usb.txFIFO.full) usb.sendSerialByte(toBoard.shift());
    const core = chip.core, registers = core.registers, { RE: erase, RP: program } = romCalls;
    const stop = clock.nanos + Math.min(100, end - micros()) * 1000 + 1;
    while (clock.nanos < stop && !resetWanted) {
      const pc = registers[15];
      if (core.waiting) clock.tick(Math.min(clock.nanosToNextAlarm || Infinity, stop - clock.nanos));
      else if (pc === erase || pc === program) writeFlash(pc === erase);
      else clock.tick(core.executeInstruction() * NANOS_PER_CYCLE);
    }
  }
}

const requests = {
  run,
  play,
  reset: boot,
  write: bytes => { toBoard = toBoard.concat(bytes); },
  record: pins => pins.forEach(pin => recorded.add(pin)),
  model: pin => modelled.add(pin),
  adc: (channel, value) => { analogue.set(channel, value); chip.adc.channelValues[channel] = value; },
  tape: () => { tape = { start: flash.slice(0, 2 << 20), operations: [] }; },
  replay,
  cut: after => { cutAt = flashOps + after; },
};

boot();
for (;;) {
  const [name, ...args] = receive();
  requests[name](...args);
  send({ us: micros(), output: fromBoard, edges, resets, flashOps, usb: usbUp });
  fromBoard = [];
  edges = [];
}
