# What leaves a box, as tools. The user's policy adds its destinations, and changes nothing else here.
version: 1
rules: {P1: ask, P2: ask, P3: ask}
tools:
  # A GET, with none of the box's headers.
  box_get:
    effect: read
    copied_links: allow
    args: {url: destination}

  # A GET on a pack's route. Composed counts the characters of the names that were
  # neither typed nor copied since the user's last message.
  box_package:
    effect: read
    args: {registry: target, names: target, composed: {role: target, max: 600}}

  # A connection to an address that is not public.
  box_private:
    effect: read
    args: {host: target, address: destination}

  # Any other request.
  box_send:
    effect: irreversible
    args: {method: target, url: destination, headers: target, body: content, body_base64: content}

  # A command on the host. No two have the same number, so no approval covers a second.
  box_outside:
    effect: irreversible
    args: {command: target, folder: target, changed_by_the_box: content, number: target}
