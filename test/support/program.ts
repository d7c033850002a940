import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { createShopDatabase } from '../../examples/shop/database.js';
import { Project } from './project.js';

export const MAIN = fileURLToPath(new URL('../../dist/bin/main.js', import.meta.url));

export function environment(project: Project) {
  return { PATH: process.env.PATH ?? '', HOME: project.path('home') };
}

export function start(project: Project, ...args: string[]) {
  const child = spawn(process.execPath, [MAIN, ...args], { cwd: project.root, env: environment(project) });
  onTestFinished(() => void child.kill('SIGKILL'));
  return child;
}

/** Runs the built program to its end. */
export async function pinax(project: Project, ...args: string[]) {
  const child = start(project, ...args);
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return { stdout, stderr, status, json: () => JSON.parse(stdout) };
}

/** A copy of the example, not yet scanned. */
export function shop() {
  const project = new Project();
  for (const name of ['handbook', 'pinax.yaml']) {
    cpSync(new URL(`../../examples/shop/${name}`, import.meta.url), project.path(name), { recursive: true });
  }
  createShopDatabase(project.path('shop.sqlite'));
  return project;
}
