import type { ReactNode } from 'react';
import { switchToken, token } from '../data/api.js';
import { focusOnMount } from '../parts/focus.js';

export function TokenPrompt(): ReactNode {
  return (
    <main className="gate">
      <h1>This catalog needs a token</h1>
      <p className="muted">Whoever runs the server can give you one. It is kept until you close this tab.</p>
      {token && (
        <p className="failure" role="alert">
          The server did not accept that token.
        </p>
      )}
      <form
        className="row"
        onSubmit={(event) => {
          event.preventDefault();
          switchToken(String(new FormData(event.currentTarget).get('token')).trim());
        }}
      >
        <input
          ref={focusOnMount}
          name="token"
          type="password"
          aria-label="Token"
          className="grow"
          pattern="\s*[!-~][ -~]*"
          title="Letters, digits and signs of ASCII"
          autoComplete="current-password"
          required
        />
        <button type="submit" className="primary">
          Open
        </button>
      </form>
    </main>
  );
}
