export default `
  ALTER TABLE gateway_tokens ADD COLUMN maps_json TEXT NOT NULL DEFAULT '[]' CHECK (json_type(maps_json) = 'array');
`
