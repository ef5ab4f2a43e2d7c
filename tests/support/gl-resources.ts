const RESOURCE_TYPES = ['Buffer', 'Framebuffer', 'Program', 'Renderbuffer', 'Texture', 'VertexArray']

/** Tracks the objects that the WebGL context `gl` creates after this call. */
export function trackGlResources(gl) {
  const liveResources = new Map()
  let createdCount = 0
  for (const type of RESOURCE_TYPES) {
    const createResource = gl[`create${type}`].bind(gl)
    const deleteResource = gl[`delete${type}`].bind(gl)
    gl[`create${type}`] = () => {
      const resource = createResource()
      liveResources.set(resource, type)
      createdCount++
      return resource
    }
    gl[`delete${type}`] = (resource) => {
      liveResources.delete(resource)
      deleteResource(resource)
    }
  }
  return {
    getCreatedCount: () => createdCount,
    /** Returns the type of each object that has not been deleted. */
    listLiveTypes: () => [...liveResources.values()],
  }
}
