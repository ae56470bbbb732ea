/** For a team that `fillTeam` has filled. Its schedules never come due, so nothing is contacted. */
export async function fillInventory(admin, _operator, mark) {
  await admin.rest('POST', '/v1/asset/enumerate/group', { name: mark, filters: { labels: mark } });
  const [scan] = (await admin.get('/v1/scans')).data;
  const [enumeration] = (await admin.get('/v1/asset/enumerate?enum_type=uploaded')).data;
  const timing = { scan_frequency: 'monthly', start_time: '2099-01-01T00:00:00Z' };
  await admin.rest('POST', '/v1/scans/schedule', { scan_id: scan.scan_id, ...timing });
  await admin.rest('POST', '/v1/enumeration/schedule', { enumeration_id: enumeration.id, ...timing });
}

export const INVENTORY_BODIES = (id) => [
  { filters: { enumeration_id: id } },
  { filters: { enumeration_id: id }, labels: ['walked'] },
  { enumeration_ids: [{ id }], templates: ['git-config'], schedule_only: true },
  { scan_id: id, enumeration_id: id, scan_frequency: 'daily' },
];
