// Lists a template's live findings, retests them if the key may, and prints each verdict as it comes.
import { graphql, request, subscribe } from './client.js';

const LiveFindings = graphql(`
  query LiveFindings($filter: FindingFilter!) {
    viewer { permissions }
    findings(filter: $filter) { nodes { id name host severity } }
  }
`);

const Retest = graphql(`
  mutation Retest($id: ID!) {
    findingRetest(id: $id) { retest { id } userErrors { message } }
  }
`);

const Verdict = graphql(`
  subscription Verdict($id: ID!) {
    retestCompleted(id: $id) { verdict finding { id status } }
  }
`);

async function retest(id: string): Promise<void> {
  const { findingRetest } = await request(Retest, { id });
  if (!findingRetest.retest) throw new Error(findingRetest.userErrors[0]?.message);
  for await (const { retestCompleted } of subscribe(Verdict, { id: findingRetest.retest.id }))
    console.log(`  ${retestCompleted.verdict}, so it is ${retestCompleted.finding?.status}`);
}

const template = process.argv[2] ?? 'practice-debug-page';
const { viewer, findings } = await request(LiveFindings, { filter: { templates: [template], isLive: true } });
for (const { id, name, host, severity } of findings.nodes) {
  console.log(`${severity} ${JSON.stringify(name)} on ${host}`);
  if (viewer.permissions.includes('TRIAGE')) await retest(id);
}
