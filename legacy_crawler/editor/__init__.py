"""The JSON Schema and TypeScript declarations for editor completion and validation."""
