// Events that the server logs and counts. A CLI command subscribes to none, so its output has no log lines.
import { channel } from 'node:diagnostics_channel'

/** An audit event as it is stored, after sanitizing. */
export interface AuditReport {
  event: string
  subject?: string | null
  actor?: string | null
  address?: string | null
  detail?: string | null
}

const auditChannel = channel('foyer.audit')

/** Passes a stored audit event to the server's JSON log and metrics. */
export const reportAuditEvent = (report: AuditReport) => auditChannel.publish(report)

/** Calls `listener` for every later `reportAuditEvent` of this process. */
export const subscribeToAuditEvents = (listener: (report: AuditReport) => void) =>
  auditChannel.subscribe((report) => listener(report as AuditReport))
