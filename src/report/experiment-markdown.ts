import type { Experiment } from '../experiment/experiment-report.ts';
import {
  armHeadings,
  armRow,
  conditionsOf,
  legendOf,
  methodOf,
  problemsOf,
  taskHeadings,
  taskRow,
} from './experiment-tables.ts';
import { markdownTable, markdownText } from './markdown.ts';

export function experimentMarkdown(report: Experiment): string {
  const { arms, tasks } = report;
  const list = (items: string[]): string => items.map((item) => `- ${markdownText(item)}`).join('\n');
  const problems = problemsOf(report);
  return [
    `# ${markdownText(report.name)}`,
    markdownText(conditionsOf(report)),
    '## The first request',
    markdownTable(
      armHeadings,
      arms.map((arm) => armRow(arm, report)),
    ),
    markdownText(legendOf(report)),
    ...tasks.flatMap(({ name, arms: results }) => [
      `## Task: ${markdownText(name)}`,
      markdownTable(
        taskHeadings,
        results.map((result) => taskRow(result, results[0]!, report)),
      ),
    ]),
    ...(problems.length > 0 ? ['## Problems', list(problems)] : []),
    '## Method',
    list(methodOf(report)),
  ].join('\n\n');
}
