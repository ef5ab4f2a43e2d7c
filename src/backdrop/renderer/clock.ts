import type { Point, Signal } from '../core/protocol.ts'
import type { Frame } from './scene.ts'

/** The time constant of the pointer's exponential smoothing. */
const POINTER_SMOOTHING_SECONDS = 0.45

const MAX_TAP_COUNT = 4

const SIGNAL_DURATION_SECONDS: Record<Signal, number> = { failure: 0.7, success: 1.6 }

/** The factor by which every rate is multiplied at the peak of the `success` signal. */
const SUCCESS_RATE_FACTOR = 7

/** Turns elapsed time and user input into a `Frame`. */
export class Clock {
  private time = 0
  private phases: Record<string, number> = {}
  private rates: [name: string, perSecond: number][] = []
  private pointer: Point = { x: 0, y: 0 }
  private pointerTarget = this.pointer
  private taps: (Point & { time: number })[] = []
  private signalTimes: Partial<Record<Signal, number>> = {}

  /** Sets the rates, by setting name, that `advance` integrates into phases. */
  setRates(rates: Record<string, number>) {
    this.rates = Object.entries(rates)
  }

  /** Sets the state that `time` seconds with constant rates and no input would produce. */
  seek(time: number) {
    this.time = time
    this.phases = Object.fromEntries(this.rates.map(([name, rate]) => [name, rate * time]))
    this.pointer = this.pointerTarget = { x: 0, y: 0 }
    this.taps = []
    this.signalTimes = {}
  }

  advance(deltaSeconds: number) {
    this.time += deltaSeconds
    const rateFactor = 1 + (SUCCESS_RATE_FACTOR - 1) * this.getSignalStrength('success')
    for (const [name, rate] of this.rates)
      this.phases[name] = (this.phases[name] ?? 0) + rate * rateFactor * deltaSeconds

    const { pointer, pointerTarget } = this
    const ratio = 1 - Math.exp(-deltaSeconds / POINTER_SMOOTHING_SECONDS)
    this.pointer = {
      x: pointer.x + ratio * (pointerTarget.x - pointer.x),
      y: pointer.y + ratio * (pointerTarget.y - pointer.y),
    }
  }

  setPointer(point: Point) {
    this.pointerTarget = point
  }

  addTap(point: Point) {
    this.taps = [...this.taps, { ...point, time: this.time }].slice(-MAX_TAP_COUNT)
  }

  startSignal(signal: Signal) {
    this.signalTimes[signal] = this.time
  }

  get frame(): Frame {
    const { time, phases, pointer } = this
    const taps = this.taps.map((tap) => ({ x: tap.x, y: tap.y, age: time - tap.time }))
    return { time, phases, pointer, taps, disturbance: this.getSignalStrength('failure') }
  }

  /** Returns a value that rises quickly to 1 and eases back to 0 over the duration of `signal`. */
  private getSignalStrength(signal: Signal) {
    const progress = (this.time - (this.signalTimes[signal] ?? -Infinity)) / SIGNAL_DURATION_SECONDS[signal]
    return progress < 1 ? Math.sin(Math.PI * Math.sqrt(progress)) ** 2 : 0
  }
}
