import { defineConfig, passthroughImageService } from 'astro/config';
import starlight from '@astrojs/starlight';

const groups = ['Basics', 'Operations', 'Platforms', 'Recipes'];
export default defineConfig({
  site: 'https://tidepool.example',
  base: '/starlight',
  image: { service: passthroughImageService() },
  integrations: [starlight({
    title: 'tidepool',
    locales: { root: { label: 'English', lang: 'en' }, fr: { label: 'Français' } },
    sidebar: ['showcase', 'api', ...groups.map((label) => ({ label, collapsed: true, autogenerate: { directory: label.toLowerCase() } }))],
  })],
});
