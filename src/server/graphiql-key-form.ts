// GraphiQL asks for the schema once, as it starts. So it starts only when there is a key that works.

const FORM = /* HTML */ `
  <form id="key-form" hidden style="max-width: 28rem; margin: 20vh auto; font: 16px system-ui">
    <h1>Glacis</h1>
    <p>
      <label>API key <input name="key" type="password" required autofocus size="30" /></label>
      <button>Open</button>
    </p>
    <p role="alert" style="color: #b00020"></p>
    <p>The server printed one at its first start. It is kept until you close this browser tab.</p>
  </form>
  <script>
    async function startWithKey(root, options) {
      const form = document.querySelector('#key-form');
      async function open(key) {
        const headers = { 'X-API-Key': key };
        try {
          const response = await fetch(location.pathname + '?query={__typename}', { headers });
          if (!response.ok)
            throw new Error((await response.json()).errors?.[0].message ?? response.statusText);
        } catch (error) {
          form.querySelector('[role=alert]').textContent = error.message;
          form.hidden = false;
          return;
        }
        sessionStorage.setItem('glacis:key', key);
        form.remove();
        // Without a stored query, GraphiQL opens an empty tab at the second visit.
        localStorage['graphiql:query'] ??= options.defaultTabs[0].query;
        YogaGraphiQL.renderYogaGraphiQL(root, { ...options, additionalHeaders: headers });
      }
      form.onsubmit = (event) => {
        event.preventDefault();
        open(form.elements.key.value.trim());
      };
      const kept = options.presetKey ?? sessionStorage.getItem('glacis:key');
      if (kept) open(kept);
      else form.hidden = false;
    }
  </script>
`;

/** Takes the page that `renderGraphiQL` gives. With a `presetKey` among its options, it asks nothing. */
export function askForKeyFirst(page: string): string {
  return page
    .replace('YogaGraphiQL.renderYogaGraphiQL(', 'startWithKey(')
    .replace('<div id="root">', (root) => FORM + root);
}
