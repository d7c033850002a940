import { byTurns, configure, type Program, run, serve } from '../measure.js';
import { figure, printRow } from '../report.js';

const COLD_ROUNDS = 9;
const WARM_ROUNDS = 300;

const STATEMENTS = {
  'one table': 'SELECT BillingCountry, sum(Total) FROM Invoice GROUP BY 1',
  'a join without an aggregate': 'SELECT t.Name, a.Title FROM Track t JOIN Album a USING (AlbumId) LIMIT 20',
  'a sum over three tables': `SELECT g.Name, sum(l.UnitPrice * l.Quantity) FROM InvoiceLine l JOIN Track t USING (TrackId)
    JOIN Genre g USING (GenreId) GROUP BY 1`,
};

/** The two builds take turns, so that other work on the machine slows both alike. */
export async function addedTime(pinax: Program, before: Program, chinook: string): Promise<void> {
  const config = ['--config', 'pinax.yaml'];
  for (const program of [pinax, before]) {
    configure(program, { chinook: { type: 'sqlite', path: chinook } });
    run(program, 'scan', ...config);
  }
  for (const [title, sql] of Object.entries(STATEMENTS))
    await compare(`Command line, ${title}`, COLD_ROUNDS, [pinax, before], async (program) => {
      return 1000 * run(program, 'query', sql, ...config).seconds;
    });

  const servers = [await serve(pinax, 'serve', ...config), await serve(before, 'serve', ...config)];
  for (const server of servers) await server.call('scan', {});
  for (const [title, sql] of Object.entries(STATEMENTS))
    await compare(
      `Server, ${title}`,
      WARM_ROUNDS,
      servers,
      async (server) => (await server.call('run_query', { sql })).ms,
    );
  await Promise.all(servers.map((server) => server.close()));
}

async function compare<Side>(
  title: string,
  rounds: number,
  sides: Side[],
  time: (side: Side) => Promise<number>,
): Promise<void> {
  const [ours = 0, theirs = 0] = await byTurns(
    rounds,
    sides.map((side) => () => time(side)),
  );
  printRow(
    `${title}, p50`,
    `${figure(ours)} ms`,
    `without the check: ${figure(theirs)} ms`,
    `${figure(ours / theirs)}×`,
    '',
  );
}
