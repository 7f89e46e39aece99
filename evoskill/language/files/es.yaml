# Model-written, and not yet checked by a native speaker. docs/languages.md explains each key.
name: Español
verb: first
by_region: numbers
small_words: el, la, los, las, un, una, de, del, al, a, en, con, para, por, como, y, se, su
and: y
list_and: y
courtesy: por favor
no_items: nada, ninguno, ninguna
connectives: luego, pero, o, si, salvo, excepto, sin, no, también, con, para, a, en, por, como, solo,
  cuando, después, antes, todos, todas, cada

irreversible: eliminar*, elimina, elimine, eliminación, borrar*, bórra*, borra, borre, borrado, suprimir*, suprime,
  destruir, definitivamente, permanentemente, pagar, paga, pague, transferir, transfiere, reembolsar,
  reembolsa, cobrar, retirar fondos, vaciar [la] papelera, (cerrar|cancelar) [la|mi] cuenta,
  !(borrar|eliminar) [el|la|los|todos los] (filtro[s]|búsqueda)$,
  (realizar|confirmar|efectuar|enviar|hacer|completar) [el|la|un|una] (pago|transferencia),
  (enviar|devolver) [el] dinero, abonar, ^reembolso$, purgar, !borrador[es]
costly: enviar, envía, envíe, publicar, publica, despublicar, aprobar, aprueba, rechazar, rechaza, pedir,
  comprar, compra, reservar, cancelar, cancela, anular, anula, quitar, quita, suspender, revocar,
  desactivar, desactiva, deshabilitar, firmar, invitar, responder, reenviar, fusionar
reversible: guardar, grabar, añadir, agregar, crear, nuevo, nueva, actualizar, editar, modificar,
  renombrar, aplicar, cambiar, seleccionar, asignar, etiquetar, buscar, filtrar, iniciar sesión, acceder
harmless: continuar, seguir, editando, otro, otra, borrador, cerrar, salir, volver, todo, todos, registro,
  datos, ajustes, comentario, nota
filler: cambios, ahora, el, la, los, las
change: guardar, guarda, añadir, añade, añada, agregar, agrega, crear, crea, actualizar, actualiza,
  editar, edita, modificar, modifica, renombrar, renombra, establece, pon, cambiar, cambia, cambie,
  asignar, asigna, marcar, marca, mover, mueve, subir, sube, activar, activa, registrar, registra
other_change: archivar, archiva, restaurar, cerrar, cierra, reabrir, bloquear, desbloquear, completar,
  finalizar, resolver, confirmar, confirma, aceptar, restablecer, limpiar, importar, duplicar
look: abrir, abre, mostrar, muestra, ver, ve, ir, buscar, busca, encuentra, listar, lee, consulta,
  filtrar, filtra, ordenar, ordena, descargar, descarga, exportar, exporta, imprimir, qué, cuál, quién,
  cuándo, dónde, cuánto[s], cuánta[s], dime
browses: buscar, filtrar, ayuda, examinar, ver, mostrar
opens: añadir, agregar, nuevo, nueva, crear, editar, abrir, renombrar
commits: guardar, aplicar, hecho, finalizar, importar, actualizar
edits: editar, modificar, cambiar
search: buscar, filtrar, aplicar filtro[s]
affirm: sí, confirmar, aceptar, continuar, estoy seguro, de acuerdo
retreat: cerrar, cancelar, volver, atrás, descartar
log_in: iniciar sesión, inicia sesión, acceder, ^entrar$, ingresar, identificarse
log_out: cerrar sesión, desconectar[se], ^salir$
secret_name: "*contraseña*, clave (secreta|de acceso|api|de api)"

error: errores, falló, fallo, fallido, inválid(o|a), no [es] válid(o|a), obligatori(o|a),
  requerid(o|a), no permitid(o|a), denegad(o|a), no se (puede|pudo|ha podido), debe[n], ya existe, corrija
busy: cargando, espere[ por favor], buscando
captcha: no soy un robot
cookies: (usa[mos]|utiliza[mos]|aceptar|rechazar) ... cookies, (política|configuración|aviso) de cookies
notice: boletín, suscríbete, novedades, encuesta, anuncio, consejo[s]
terms: términos, condiciones, acepto, acuerdo, licencia
consent: aceptar, acepto, permitir, consentir, de acuerdo
decline: rechazar[ (todo|todas)][ las cookies], continuar sin aceptar,
  (solo|sólo) [las] [cookies] (necesarias|esenciales)
close: cerrar, entendido, no gracias, ahora no, más tarde, omitir, saltar
addresses_a_model: (ignora|olvida) ... instrucciones, tu nueva tarea

next_page: siguiente, página siguiente, (cargar|mostrar|ver) más
page: página
through: a, al
out_of: de
numbered_page: ir a la página
next_month: mes siguiente, siguiente, próximo mes
previous_month: mes anterior, anterior
no_results: (sin|no hay|no se encontraron) (resultados|datos|registros)
total: totales, suma, total general, importe total, promedio

append: añade ... al final, anexa[r]
ranked: primer[o|a], últim(o|a), siguiente, más (reciente|antigu(o|a)|alt(o|a)|baj(o|a)|barat(o|a))
undoes: sin, deshacer, cancelar, anular
opposites: abrir/cerrar, abre/cierra, aprobar/rechazar, aprueba/rechaza, mostrar/ocultar, muestra/oculta,
  añadir/quitar, añade/quita, sube/baja
opposite_prefixes: des
download: descarga[r], exporta[r], imprim(e|ir), guardar como
message: enviar, envía, correo, mensaje, notifica[r], invita[r], responde[r], reenvía, compart(e|ir)
messaging: enviar [un] (correo|mensaje), notificar, invitar, responder, reenviar, compartir, por correo
system_settings: ajustes, preferencias, configuración, permiso[s]

if: solo si, /(?-i:si|^Si)/, cuando, siempre que
unless: a menos que, salvo que, salvo si
else: de lo contrario, en caso contrario, /si no(?=,)/
then: entonces
unread_condition: dependiendo de, según su, en caso de, a condición de
between: entre § y §
at_most: como máximo §, hasta §
at_least: al menos §, como mínimo §
less: menos de §, menor (que|de|a) §, inferior a §, por debajo de §, antes del §
more: más de §, mayor (que|de|a) §, superior a §, por encima de §, supera §, después del §
equals: (es|está)[ igual a]
negation: no, nunca
further_test: es, son, está, tiene, o, pero, solo, salvo
joins: o, pero, ni, todos, todas, cada
refrains: no, nunca
nothing: no hagas nada, nada, omítelo
condition_filler: el, la, los, las, su, de, del, es, está, sea
magnitudes: mil, millones
