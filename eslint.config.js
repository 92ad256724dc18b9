import js from '@eslint/js';
import globals from 'globals';

export default [
  js.configs.recommended,
  { languageOptions: { globals: globals.browser } },
  { files: ['bench/**', 'tests/**'], languageOptions: { globals: globals.node } },
  {
    rules: {
      eqeqeq: 'error',
      'max-len': ['error', 120],
      'no-restricted-properties': ['error', ...['innerHTML', 'outerHTML', 'insertAdjacentHTML'].map((property) => (
        { property, message: 'Names and messages must stay text.' }))],
      'no-var': 'error',
      'prefer-const': 'error',
    },
  },
];
