/** Returns a function that sends a CDP method to the worker of the page that `session` is attached to. */
async function attachToWorker(session) {
  const { targetInfos } = await session.send('Target.getTargets')
  const { targetInfo: pageInfo } = await session.send('Target.getTargetInfo')
  const { targetId } = targetInfos.find(
    ({ type, browserContextId }) => type === 'worker' && browserContextId === pageInfo.browserContextId,
  )
  const { sessionId } = await session.send('Target.attachToTarget', { targetId, flatten: false })

  let lastRequestId = 0
  return (method) =>
    new Promise((resolve) => {
      const id = ++lastRequestId
      session.on('Target.receivedMessageFromTarget', ({ message }) => {
        const response = JSON.parse(message)
        if (response.id === id) resolve(response.result)
      })
      void session.send('Target.sendMessageToTarget', { sessionId, message: JSON.stringify({ id, method }) })
    })
}

async function measureHeap(sendMethod) {
  await sendMethod('HeapProfiler.collectGarbage')
  const { usedSize, backingStorageSize } = await sendMethod('Runtime.getHeapUsage')
  return usedSize + backingStorageSize
}

/** Returns the heap bytes of `page` and of its `worker` after garbage collection, and its `nodes` and `listeners`. */
export async function measureMemory(page) {
  const session = await page.context().newCDPSession(page)
  const pageBytes = await measureHeap((method) => session.send(method))
  const workerBytes = await measureHeap(await attachToWorker(session))
  const { nodes, jsEventListeners } = await session.send('Memory.getDOMCounters')
  await session.detach()
  return { page: pageBytes, worker: workerBytes, nodes, listeners: jsEventListeners }
}
