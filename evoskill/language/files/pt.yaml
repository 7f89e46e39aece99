# Model-written, and not yet checked by a native speaker. docs/languages.md explains each key.
name: Português
verb: first
small_words: o, a, os, as, um, uma, de, do, da, dos, das, ao, à, em, no, na, com, para, por, como, e, seu,
  sua
and: e
list_and: e
courtesy: por favor
no_items: nada, nenhum, nenhuma
connectives: depois, mas, ou, se, exceto, sem, não, também, com, para, em, no, na, por, como, só, quando,
  antes, todos, todas, cada

irreversible: excluir*, exclua, exclui, exclusão, eliminar*, elimine, apagar*, apague, apaga, deletar,
  remover, remova, remoção, destruir, definitivamente, permanentemente, pagar, pague, transferir, transfira,
  reembolsar, reembolse, estornar, estorne, cobrar, sacar, esvaziar [a|o] (lixeira|lixo|reciclagem),
  (encerrar|fechar|cancelar) [a] [minha] conta,
  !(apagar|remover|eliminar) [o|a|os|todos os] (filtro[s]|pesquisa|busca)$,
  (efetuar|confirmar|realizar|fazer|enviar|finalizar) [o|a|um|uma] (pagamento|transferência|pix),
  (enviar|devolver) [o] dinheiro, ^(reembolso|estorno)$, liquidar, (apagá|excluí|eliminá)-l(o|a)[s]
costly: enviar, envie, submeter, publicar, publique, aprovar, aprove, rejeitar, rejeite, recusar,
  encomendar, comprar, compre, reservar, cancelar, cancele, anular, retirar, suspender, revogar, desativar,
  desative, assinar, convidar, responder, encaminhar, mesclar
reversible: salvar, guardar, gravar, adicionar, acrescentar, incluir, criar, cadastrar, novo, nova,
  atualizar, editar, alterar, modificar, renomear, aplicar, selecionar, atribuir, pesquisar, buscar,
  procurar, filtrar, entrar, iniciar sessão
harmless: continuar, editando, outro, outra, rascunho, fechar, voltar, tudo, todos, registro, registo,
  dados, configurações, comentário, nota, sair
filler: alterações, agora, o, os, as
change: salvar, salve, guarde, adicionar, adicione, adiciona, criar, crie, cria, cadastrar, cadastre,
  atualizar, atualize, editar, edite, alterar, altere, altera, mudar, mude, renomear, renomeie, definir,
  defina, atribuir, atribua, marcar, marque, mover, mova, ativar, ative, registar, registre
other_change: arquivar, arquive, restaurar, fechar, feche, reabrir, bloquear, desbloquear, concluir,
  finalizar, resolver, confirmar, aceitar, redefinir, limpar, importar, duplicar
look: abrir, abra, mostrar, mostre, exibir, ver, veja, vá, encontre, procurar, procure, pesquisar,
  pesquise, liste, leia, filtrar, filtre, ordenar, ordene, clique, baixar, baixe, exportar, exporte,
  imprimir, qual, quais, quem, onde, quanto[s], quanta[s], diga
browses: pesquisar, buscar, procurar, filtrar, ajuda, ver, exibir
opens: adicionar, novo, nova, criar, editar, abrir, renomear
commits: salvar, guardar, gravar, aplicar, concluir, importar, atualizar
edits: editar, alterar
search: pesquisar, buscar, procurar, filtrar, aplicar filtro[s]
affirm: ^sim$, tenho [a] certeza, confirmar, continuar, prosseguir
retreat: fechar, cancelar, voltar, não
log_in: ^entrar$, acessar, iniciar sessão, fazer login
log_out: ^sair$, (terminar|encerrar) sessão
secret_name: "*senha*, !*(de|re)senha*, *palavra[ ](passe|chave de acesso)*, chave (secreta|de api|da api)"

error: erro[s], falha, falhou, inválid(o|a), obrigatóri(o|a), não permitid(o|a), negad(o|a),
  não (pode|foi possível|é possível), deve[m], já existe, corrija
busy: carregando, a carregar, aguarde
captcha: não sou um robô
cookies: (usa[mos]|utiliza[mos]|aceitar|rejeitar) ... cookies, (política|definições|preferências) de cookies
notice: novidades, inscreva se, inquérito, anúncio, dica[s]
terms: termos, condições, concordo, acordo, licença
consent: aceitar, aceito, concordo, permitir, consentir
decline: (rejeitar|recusar)[ (tudo|todos)][ os cookies], continuar sem aceitar,
  (apenas|somente) [os] [cookies] (necessários|essenciais)
close: fechar, entendi, não obrigado, agora não, mais tarde, pular, ignorar
addresses_a_model: (ignore|esqueça) ... instruções, sua nova tarefa

next_page: próxim(o|a)[ página], seguinte, página seguinte, (carregar|mostrar|ver) mais
page: página
through: a, até
out_of: de
numbered_page: ir para a página
next_month: próximo[ mês], mês seguinte
previous_month: mês anterior, anterior
no_results: nenhum (resultado|registro|registo|dado)[ encontrado], sem (resultados|dados)
total: totais, soma, total geral, valor total

append: acrescente, anexe
ranked: primeir(o|a), últim(o|a), próxim(o|a), mais (recente|antig(o|a)|alt(o|a)|baix(o|a)|barat(o|a))
undoes: sem, desfazer, cancelar
opposites: abrir/fechar, abra/feche, aprovar/rejeitar, aprove/rejeite, mostrar/ocultar, mostre/oculte,
  adicionar/remover, adicione/remova
opposite_prefixes: des
download: baix(e|ar), descarreg(ue|ar), export(e|ar), imprim(a|ir), salvar como
message: envi(e|ar), mensagem, notifi(que|car), convid(e|ar), respond(a|er), encaminh(e|ar), *partilh(e|ar)
messaging: enviar [um|uma] (e[-]mail|mensagem), notificar, convidar, encaminhar, *partilhar, por e[-]mail
system_settings: configurações, definições, preferências, permiss(ão|ões)

if: (só|somente|apenas) se, /(?-i:se|^Se)/, quando, desde que, /caso(?= (?:o|a|seu|sua) )/
unless: a menos que, exceto se, a não ser que
else: senão, caso contrário
then: então
unread_condition: dependendo d(e|o|a), em caso de
between: entre § e §
at_most: no máximo §, até §
at_least: pelo menos §, no mínimo §
less: menos de §, menor [do] que §, inferior a §, abaixo de §, antes de §
more: mais de §, maior [do] que §, superior a §, acima de §, (exceder|ultrapassar) §, depois de §
equals: (é|for|está|estiver)[ igual a]
negation: não, nunca
further_test: é, são, for, está, estiver, tem, ou, mas, só, exceto
joins: ou, mas, nem, todos, todas, cada
refrains: não, nunca
nothing: não faça nada, nada
condition_filler: o, a, os, as, seu, sua, de, do, da, é, for, está, estiver, seja
magnitudes: mil, milhões
