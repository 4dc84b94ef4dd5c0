- insert:
    - { id: dsh-pack, name: dsh-pack/plugin }
    # Brings in the settings page. DSH 0.1 would not find a relative path, and has no profileContext.
    - id: dsh-pack-page
      name: ../dist/plugin-page.js
      disabled: !!js "!ctx.get('profileContext')"
